package skep.hive;

import java.io.IOException;
import java.util.Arrays;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.ql.exec.FileSinkOperator;
import org.apache.hadoop.hive.ql.io.HiveFileFormatUtils;
import org.apache.hadoop.hive.ql.io.HiveOutputFormat;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.apache.hadoop.mapred.FileOutputFormat;
import org.apache.hadoop.mapred.Reporter;
import skep.Handler;
import skep.Input;
import skep.Output;

/** Writes rows through a SerDe and a {@code HiveOutputFormat}. */
final class TableWriter implements Handler {
  private static final int ROWS = 3;

  private final Tables table;
  private final ObjectInspector row;
  private final Decoder[] decoders;
  private final FileSinkOperator.RecordWriter writer;

  static TableWriter ofFile(Tables table, Input request) throws Exception {
    Class<?> type = HiveFileFormatUtils.getOutputFormatSubstitute(Class.forName(request.readString()));
    Object format = table.instance(type);
    if (!(format instanceof HiveOutputFormat)) {
      throw new IllegalArgumentException(type.getName() + " is not a HiveOutputFormat");
    }
    Path path = Tables.path(request.readString());
    boolean isCompressed = request.readBoolean();
    FileOutputFormat.setCompressOutput(table.job, isCompressed);
    return new TableWriter(table, open(table, (HiveOutputFormat<?, ?>) format, path, isCompressed), request);
  }

  static FileSinkOperator.RecordWriter open(Tables table, HiveOutputFormat<?, ?> format, Path path, boolean isCompressed)
      throws IOException {
    return format.getHiveRecordWriter(
        table.job, path, table.serde.getSerializedClass(), isCompressed, table.properties, Reporter.NULL);
  }

  TableWriter(Tables table, FileSinkOperator.RecordWriter writer, Input request) {
    this.table = table;
    this.writer = writer;
    row = Decoder.inspector(request.readString());
    decoders =
        ((StructObjectInspector) row)
            .getAllStructFieldRefs().stream()
                .map(field -> Decoder.of(field.getFieldObjectInspector()))
                .toArray(Decoder[]::new);
  }

  @Override
  public void handle(int operation, Input request, Output reply) throws Exception {
    if (operation != ROWS) {
      writer.close(false);
      return;
    }
    int rows = request.readInt();
    Input[] columns = new Input[decoders.length];
    Arrays.setAll(columns, index -> request.readPart());
    for (; rows > 0; rows--) {
      Object[] values = new Object[decoders.length];
      Arrays.setAll(values, index -> decoders[index].read(columns[index]));
      writer.write(table.serde.serialize(Arrays.asList(values), row));
    }
  }
}
