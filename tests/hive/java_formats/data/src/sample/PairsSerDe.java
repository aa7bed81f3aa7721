package sample;

import java.util.*;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.serde2.*;
import org.apache.hadoop.hive.serde2.objectinspector.*;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorFactory;
import org.apache.hadoop.io.*;

/** Lines such as "name=tea count=3 tags=a/b". It has its own columns, whatever the table declares. */
public class PairsSerDe extends AbstractSerDe {
  private static final List<String> NAMES = Arrays.asList("name", "count", "tags");
  private String sign;

  @Override
  public void initialize(Configuration job, Properties table, Properties partition) throws SerDeException {
    super.initialize(job, table, partition);
    sign = properties.getProperty("pairs.sign", "=");
  }

  @Override
  public ObjectInspector getObjectInspector() {
    ObjectInspector text = PrimitiveObjectInspectorFactory.javaStringObjectInspector;
    return ObjectInspectorFactory.getStandardStructObjectInspector(
        NAMES,
        Arrays.asList(
            text,
            PrimitiveObjectInspectorFactory.javaIntObjectInspector,
            ObjectInspectorFactory.getStandardListObjectInspector(text)));
  }

  @Override
  public Object deserialize(Writable line) throws SerDeException {
    Object[] row = new Object[3];
    for (String pair : line.toString().split(" ")) {
      String[] parts = pair.split(sign, 2);
      int at = NAMES.indexOf(parts[0]);
      if (at < 0) {
        throw new SerDeException("no such key: " + parts[0]);
      }
      row[at] = at == 0 ? parts[1] : at == 1 ? (Object) Integer.valueOf(parts[1]) : Arrays.asList(parts[1].split("/"));
    }
    return Arrays.asList(row);
  }

  @Override
  public Class<? extends Writable> getSerializedClass() {
    return Text.class;
  }

  @Override
  public Writable serialize(Object row, ObjectInspector inspector) {
    List<?> values =
        (List<?>) ObjectInspectorUtils.copyToStandardJavaObject(row, inspector);
    StringJoiner line = new StringJoiner(" ");
    for (int at = 0; at < 2; at++) {
      if (values.get(at) != null) {
        line.add(NAMES.get(at) + sign + values.get(at));
      }
    }
    return new Text(line.toString());
  }
}
