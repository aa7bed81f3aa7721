package skep.hive;

import static org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorUtils.getBinary;
import static org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorUtils.getBoolean;
import static org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorUtils.getDouble;
import static org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorUtils.getFloat;
import static org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorUtils.getLong;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.serde2.objectinspector.ListObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.MapObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.StructField;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.UnionObjectInspector;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.Text;
import skep.Output;

/** Writes the objects of one inspector in the form that {@link Decoder} and skep read. */
interface Encoder {
  /** Writes a value that is not NULL. */
  void present(Object value, Output out);

  default void write(Object value, Output out) {
    out.writeBoolean(value != null);
    if (value != null) {
      present(value, out);
    }
  }

  static Encoder of(ObjectInspector inspector) {
    List<Encoder> parts = new ArrayList<>();
    switch (inspector.getCategory()) {
      case LIST:
        ListObjectInspector lists = (ListObjectInspector) inspector;
        Encoder element = of(lists.getListElementObjectInspector());
        return (value, out) -> {
          List<?> list = lists.getList(value);
          out.writeInt(list.size());
          list.forEach(item -> element.write(item, out));
        };
      case MAP:
        MapObjectInspector maps = (MapObjectInspector) inspector;
        Encoder keys = of(maps.getMapKeyObjectInspector());
        Encoder values = of(maps.getMapValueObjectInspector());
        return (value, out) -> {
          Map<?, ?> map = maps.getMap(value);
          out.writeInt(map.size());
          for (Map.Entry<?, ?> entry : map.entrySet()) {
            keys.write(entry.getKey(), out);
            values.write(entry.getValue(), out);
          }
        };
      case STRUCT:
        StructObjectInspector structs = (StructObjectInspector) inspector;
        List<? extends StructField> fields = structs.getAllStructFieldRefs();
        fields.forEach(field -> parts.add(of(field.getFieldObjectInspector())));
        return (value, out) -> {
          for (int index = 0; index < fields.size(); index++) {
            parts.get(index).write(structs.getStructFieldData(value, fields.get(index)), out);
          }
        };
      case UNION:
        UnionObjectInspector unions = (UnionObjectInspector) inspector;
        unions.getObjectInspectors().forEach(member -> parts.add(of(member)));
        return (value, out) -> {
          out.writeByte(unions.getTag(value));
          parts.get(unions.getTag(value)).write(unions.getField(value), out);
        };
      default:
        return primitive((PrimitiveObjectInspector) inspector);
    }
  }

  static Encoder primitive(PrimitiveObjectInspector inspector) {
    switch (inspector.getPrimitiveCategory()) {
      case VOID:
        return (value, out) -> {};
      case BOOLEAN:
        return (value, out) -> out.writeBoolean(getBoolean(value, inspector));
      case BYTE:
      case SHORT:
      case INT:
      case LONG:
        return (value, out) -> out.writeLong(getLong(value, inspector));
      case FLOAT:
        return (value, out) -> out.writeFloat(getFloat(value, inspector));
      case DOUBLE:
        return (value, out) -> out.writeDouble(getDouble(value, inspector));
      case STRING:
        return (value, out) -> {
          if (value instanceof String) {
            out.writeString((String) value);
          } else {
            Text text = (Text) inspector.getPrimitiveWritableObject(value);
            out.writeBytes(text.getBytes(), text.getLength());
          }
        };
      case BINARY:
        return (value, out) -> {
          BytesWritable bytes = getBinary(value, inspector);
          out.writeBytes(bytes.getBytes(), bytes.getLength());
        };
      default:
        // A decimal that does not fit its type comes out as null, whose text is no decimal either.
        return (value, out) -> out.writeString(String.valueOf(inspector.getPrimitiveJavaObject(value)));
    }
  }
}
