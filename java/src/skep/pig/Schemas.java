package skep.pig;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.pig.data.Tuple;
import org.apache.pig.newplan.logical.relational.LogicalSchema;
import org.apache.pig.newplan.logical.relational.LogicalSchema.LogicalFieldSchema;

/** A schema as a tuple with a tuple for each field: its name, its type and its own schema. */
final class Schemas {
  private Schemas() {}

  static LogicalSchema read(Object fields) throws IOException {
    if (fields == null) {
      return null;
    }
    LogicalSchema schema = new LogicalSchema();
    for (Object item : ((Tuple) fields).getAll()) {
      Tuple field = (Tuple) item;
      byte type = ((Integer) field.get(1)).byteValue();
      schema.addField(new LogicalFieldSchema((String) field.get(0), read(field.get(2)), type));
    }
    return schema;
  }

  static Tuple write(LogicalSchema schema) {
    return schema == null ? null : write(schema.getFields());
  }

  static Tuple write(List<LogicalFieldSchema> fields) {
    List<Tuple> items = new ArrayList<>();
    for (LogicalFieldSchema field : fields) {
      items.add(Bridge.tuple(Arrays.asList(field.alias, (int) field.type, write(field.schema))));
    }
    return Bridge.tuple(items);
  }
}
