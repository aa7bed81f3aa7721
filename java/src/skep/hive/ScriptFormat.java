package skep.hive;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.util.Properties;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.ql.exec.FileSinkOperator;
import org.apache.hadoop.hive.ql.exec.RecordWriter;
import org.apache.hadoop.hive.ql.io.HiveOutputFormat;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapred.FileInputFormat;
import org.apache.hadoop.mapred.FileSplit;
import org.apache.hadoop.mapred.InputFormat;
import org.apache.hadoop.mapred.InputSplit;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.RecordReader;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapred.lib.NullOutputFormat;
import org.apache.hadoop.util.Progressable;
import org.apache.hadoop.util.ReflectionUtils;

/** Files that hold the input or the output of a script, through the record writer or reader of its TRANSFORM. */
public final class ScriptFormat extends NullOutputFormat<Object, Writable>
    implements InputFormat<Object, Writable>, HiveOutputFormat<Object, Writable> {

  private static <T> T named(String setting, Class<T> kind, JobConf job) {
    return ReflectionUtils.newInstance(job.getClass(setting, null, kind), job);
  }

  @Override
  public FileSinkOperator.RecordWriter getHiveRecordWriter(
      JobConf job, Path path, Class<? extends Writable> type, boolean isCompressed, Properties table, Progressable progress)
      throws IOException {
    RecordWriter writer = named("hive.script.recordwriter", RecordWriter.class, job);
    writer.initialize(new BufferedOutputStream(new FileOutputStream(new File(path.toUri()))), job);
    return new FileSinkOperator.RecordWriter() {
      @Override
      public void write(Writable row) throws IOException {
        writer.write(row);
      }

      @Override
      public void close(boolean aborts) throws IOException {
        writer.close();
      }
    };
  }

  @Override
  public InputSplit[] getSplits(JobConf job, int wanted) {
    return new InputSplit[] {new FileSplit(FileInputFormat.getInputPaths(job)[0], 0, 0, new String[0])};
  }

  @Override
  public RecordReader<Object, Writable> getRecordReader(InputSplit split, JobConf job, Reporter reporter)
      throws IOException {
    org.apache.hadoop.hive.ql.exec.RecordReader reader =
        named("hive.script.recordreader", org.apache.hadoop.hive.ql.exec.RecordReader.class, job);
    Properties table = new Properties();
    job.forEach(entry -> table.put(entry.getKey(), entry.getValue()));
    File file = new File(((FileSplit) split).getPath().toUri());
    reader.initialize(new BufferedInputStream(new FileInputStream(file)), job, table);
    // A reader fills the row that it made last, whichever it is given.
    Writable row = reader.createRow();
    return new RecordReader<Object, Writable>() {
      private long position;

      @Override
      public boolean next(Object key, Writable value) throws IOException {
        int length = reader.next(value);
        position += length;
        return length > 0;
      }

      @Override
      public Object createKey() {
        return null;
      }

      @Override
      public Writable createValue() {
        return row;
      }

      @Override
      public long getPos() {
        return position;
      }

      @Override
      public float getProgress() {
        return 0;
      }

      @Override
      public void close() throws IOException {
        reader.close();
      }
    };
  }
}
