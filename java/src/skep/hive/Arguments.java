package skep.hive;

import java.util.Arrays;
import java.util.StringJoiner;
import org.apache.hadoop.hive.serde2.SerDeUtils;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorUtils;
import skep.Failure;
import skep.Input;

/** The arguments of one call: their inspectors, and their values row by row. */
final class Arguments {
  final ObjectInspector[] inspectors;
  private final Decoder[] decoders;
  private final Object[] constants;
  private final Input[] columns;

  /** Reads each argument's type and, where it is constant, its value. */
  Arguments(Input in) {
    int count = in.readInt();
    inspectors = new ObjectInspector[count];
    decoders = new Decoder[count];
    constants = new Object[count];
    columns = new Input[count];
    for (int index = 0; index < count; index++) {
      ObjectInspector inspector = Decoder.inspector(in.readString());
      Decoder decoder = Decoder.of(inspector);
      if (in.readBoolean()) {
        constants[index] = decoder.read(in);
        if (ObjectInspectorUtils.supportsConstantObjectInspector(inspector)) {
          inspector = ObjectInspectorUtils.getConstantObjectInspector(inspector, constants[index]);
        }
      } else {
        decoders[index] = decoder;
      }
      inspectors[index] = inspector;
    }
  }

  /** Takes a batch, which has a column for each argument that is not constant. Gives its rows. */
  int load(Input in) {
    int rows = in.readInt();
    for (int index = 0; index < columns.length; index++) {
      columns[index] = decoders[index] == null ? null : in.readPart();
    }
    return rows;
  }

  /** Reads a row whose values stand one after the other, behind a byte that marks even an empty row. */
  Object[] read(Input in) {
    in.readByte();
    Arrays.fill(columns, in);
    return next();
  }

  Object[] next() {
    Object[] row = constants.clone();
    for (int index = 0; index < row.length; index++) {
      if (decoders[index] != null) {
        row[index] = decoders[index].read(columns[index]);
      }
    }
    return row;
  }

  Failure failure(Object[] row, Throwable thrown) {
    StringJoiner text = new StringJoiner(", ", "(", ")");
    for (int index = 0; index < row.length; index++) {
      text.add(SerDeUtils.getJSONString(row[index], inspectors[index]));
    }
    return new Failure(text.toString(), thrown);
  }
}
