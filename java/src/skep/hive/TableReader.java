package skep.hive;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Queue;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.serde2.SerDeException;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorConverters;
import org.apache.hadoop.hive.serde2.objectinspector.StructField;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapred.FileInputFormat;
import org.apache.hadoop.mapred.FileSplit;
import org.apache.hadoop.mapred.InputFormat;
import org.apache.hadoop.mapred.InputSplit;
import org.apache.hadoop.mapred.RecordReader;
import org.apache.hadoop.mapred.Reporter;
import skep.Handler;
import skep.Input;
import skep.Output;

/** Reads a file, or a split, through an {@code InputFormat} and a SerDe. */
final class TableReader implements Handler {
  private static final int NEXT = 3;
  private static final int BATCH_ROWS = 4096;
  private static final long BATCH_BYTES = 4 << 20;

  private final Tables table;
  private final InputFormat<Object, Writable> format;
  private final Iterator<InputSplit> splits;
  private final int footerLines;
  private final List<Encoder> encoders = new ArrayList<>();
  private final List<Output> columns = new ArrayList<>();
  private final Output offsets = new Output();
  /** The records read ahead, since the last of them may be the footer. */
  private final Queue<Record> ahead = new ArrayDeque<>();

  private RecordReader<Object, Writable> reader;
  private Object key;
  private Writable spare;

  private static final class Record {
    final long offset;
    final Writable value;

    Record(long offset, Writable value) {
      this.offset = offset;
      this.value = value;
    }
  }

  @SuppressWarnings("unchecked")
  static TableReader ofFile(Tables table, Input request) throws Exception {
    InputFormat<Object, Writable> format =
        (InputFormat<Object, Writable>) table.instance(Class.forName(request.readString()));
    Path path = Tables.path(request.readString());
    boolean isWhole = request.readBoolean();
    InputSplit[] range = {new FileSplit(path, request.readLong(), request.readLong(), new String[0])};
    FileInputFormat.setInputPaths(table.job, path);
    return new TableReader(table, format, isWhole ? format.getSplits(table.job, 1) : range, request);
  }

  TableReader(Tables table, InputFormat<Object, Writable> format, InputSplit[] splits, Input request) throws Exception {
    this.table = table;
    this.format = format;
    this.splits = Arrays.asList(splits).iterator();
    int headerLines = request.readInt();
    footerLines = request.readInt();
    StructObjectInspector row = (StructObjectInspector) table.serde.getObjectInspector();
    for (int left = request.readInt(); left > 0; left--) {
      encoders.add(encoder(row, request.readInt(), request.readString()));
      columns.add(new Output());
    }
    for (int skipped = 0; skipped < headerLines && read() != null; ) {
      skipped++;
    }
  }

  /** Takes a whole row, and writes one of its fields as the type that the table has for it. */
  private static Encoder encoder(StructObjectInspector row, int position, String type) {
    if (position >= row.getAllStructFieldRefs().size()) {
      return (value, out) -> out.writeBoolean(false);
    }
    StructField field = row.getAllStructFieldRefs().get(position);
    ObjectInspector given = field.getFieldObjectInspector();
    ObjectInspector wanted = given.getTypeName().equals(type) ? given : Decoder.inspector(type);
    ObjectInspectorConverters.Converter converter = ObjectInspectorConverters.getConverter(given, wanted);
    Encoder encoder = Encoder.of(wanted);
    return (value, out) ->
        encoder.write(value == null ? null : converter.convert(row.getStructFieldData(value, field)), out);
  }

  @Override
  public void handle(int operation, Input request, Output reply) throws Exception {
    if (operation != NEXT) {
      close();
      return;
    }
    int rows = 0;
    long start = 0;
    for (Record record; rows < BATCH_ROWS && (record = next()) != null; ) {
      start = rows++ == 0 ? record.offset : start;
      encode(record);
      spare = record.value;
      if (record.offset - start > BATCH_BYTES) {
        break;
      }
    }
    reply.writeInt(rows);
    columns.forEach(reply::writePart);
    reply.writePart(offsets);
  }

  private void encode(Record record) throws SerDeException {
    Object row = table.serde.deserialize(record.value);
    for (int index = 0; index < encoders.size(); index++) {
      encoders.get(index).present(row, columns.get(index));
    }
    offsets.writeBoolean(true);
    offsets.writeLong(record.offset);
  }

  private Record next() throws IOException {
    while (ahead.size() <= footerLines) {
      Record record = read();
      if (record == null) {
        return null;
      }
      ahead.add(record);
    }
    return ahead.remove();
  }

  private Record read() throws IOException {
    while (reader != null || splits.hasNext()) {
      if (reader == null) {
        reader = format.getRecordReader(splits.next(), table.job, Reporter.NULL);
        key = reader.createKey();
        spare = null;
      }
      Record record = new Record(reader.getPos(), spare == null ? reader.createValue() : spare);
      spare = null;
      if (reader.next(key, record.value)) {
        return record;
      }
      close();
    }
    return null;
  }

  private void close() throws IOException {
    if (reader != null) {
      reader.close();
      reader = null;
    }
  }
}
