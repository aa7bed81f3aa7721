package skep.hive;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.serde2.io.ByteWritable;
import org.apache.hadoop.hive.serde2.io.DoubleWritable;
import org.apache.hadoop.hive.serde2.io.ShortWritable;
import org.apache.hadoop.hive.serde2.objectinspector.ListObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.MapObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorConverters;
import org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.StandardUnionObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.StructField;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.UnionObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorFactory;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoUtils;
import org.apache.hadoop.io.BooleanWritable;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.FloatWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import skep.Input;

/** Makes the writable objects of one type from what skep sends. */
interface Decoder {
  /** Reads a value that is not NULL. */
  Object present(Input in);

  default Object read(Input in) {
    return in.readBoolean() ? present(in) : null;
  }

  /** The inspector of the objects that a decoder makes for this type. */
  static ObjectInspector inspector(String type) {
    return TypeInfoUtils.getStandardWritableObjectInspectorFromTypeInfo(
        TypeInfoUtils.getTypeInfoFromTypeString(type));
  }

  static Decoder of(ObjectInspector inspector) {
    List<Decoder> parts = new ArrayList<>();
    switch (inspector.getCategory()) {
      case LIST:
        Decoder element = of(((ListObjectInspector) inspector).getListElementObjectInspector());
        return in -> {
          List<Object> list = new ArrayList<>();
          for (int left = in.readInt(); left > 0; left--) {
            list.add(element.read(in));
          }
          return list;
        };
      case MAP:
        Decoder key = of(((MapObjectInspector) inspector).getMapKeyObjectInspector());
        Decoder value = of(((MapObjectInspector) inspector).getMapValueObjectInspector());
        return in -> {
          Map<Object, Object> map = new LinkedHashMap<>();
          for (int left = in.readInt(); left > 0; left--) {
            map.put(key.read(in), value.read(in));
          }
          return map;
        };
      case STRUCT:
        for (StructField field : ((StructObjectInspector) inspector).getAllStructFieldRefs()) {
          parts.add(of(field.getFieldObjectInspector()));
        }
        return in -> {
          List<Object> fields = new ArrayList<>(parts.size());
          parts.forEach(field -> fields.add(field.read(in)));
          return fields;
        };
      case UNION:
        ((UnionObjectInspector) inspector).getObjectInspectors().forEach(member -> parts.add(of(member)));
        return in -> {
          byte tag = in.readByte();
          return new StandardUnionObjectInspector.StandardUnion(tag, parts.get(tag).read(in));
        };
      default:
        return primitive((PrimitiveObjectInspector) inspector);
    }
  }

  static Decoder primitive(PrimitiveObjectInspector inspector) {
    switch (inspector.getPrimitiveCategory()) {
      case VOID:
        return in -> null;
      case BOOLEAN:
        return in -> new BooleanWritable(in.readBoolean());
      case BYTE:
        return in -> new ByteWritable((byte) in.readLong());
      case SHORT:
        return in -> new ShortWritable((short) in.readLong());
      case INT:
        return in -> new IntWritable((int) in.readLong());
      case LONG:
        return in -> new LongWritable(in.readLong());
      case FLOAT:
        return in -> new FloatWritable(in.readFloat());
      case DOUBLE:
        return in -> new DoubleWritable(in.readDouble());
      case STRING:
        return in -> new Text(in.readBytes());
      case BINARY:
        return in -> new BytesWritable(in.readBytes());
      default:
        // The classes of these types differ between versions of Hive, and their text does not.
        ObjectInspectorConverters.Converter converter =
            ObjectInspectorConverters.getConverter(
                PrimitiveObjectInspectorFactory.javaStringObjectInspector, inspector);
        return in -> inspector.copyObject(converter.convert(in.readString()));
    }
  }
}
