package skep.pig;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.DataByteArray;
import org.apache.pig.data.NonSpillableDataBag;
import org.apache.pig.data.Tuple;

/** User code may fill the same tuple or bag again for the next row, before a batch is sent. */
final class Values {
  private Values() {}

  static Object copy(Object value) throws IOException {
    if (value instanceof Tuple) {
      List<Object> fields = new ArrayList<>();
      for (Object field : ((Tuple) value).getAll()) {
        fields.add(copy(field));
      }
      return Bridge.tuple(fields);
    }
    if (value instanceof DataBag) {
      DataBag bag = new NonSpillableDataBag();
      for (Tuple tuple : (DataBag) value) {
        bag.add((Tuple) copy(tuple));
      }
      return bag;
    }
    if (value instanceof Map) {
      Map<String, Object> map = new LinkedHashMap<>();
      for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
        map.put(java.util.Objects.toString(entry.getKey(), null), copy(entry.getValue()));
      }
      return map;
    }
    return value instanceof DataByteArray ? new DataByteArray(((DataByteArray) value).get().clone()) : value;
  }
}
