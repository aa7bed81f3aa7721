package sample;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardOpenOption;
import java.util.Collections;
import java.util.Iterator;
import java.util.Map;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.hive.metastore.DefaultHiveMetaHook;
import org.apache.hadoop.hive.metastore.HiveMetaHook;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.ql.metadata.DefaultStorageHandler;
import org.apache.hadoop.hive.ql.plan.TableDesc;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.FileInputFormat;
import org.apache.hadoop.mapred.FileSplit;
import org.apache.hadoop.mapred.InputFormat;
import org.apache.hadoop.mapred.InputSplit;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.OutputFormat;
import org.apache.hadoop.mapred.RecordReader;
import org.apache.hadoop.mapred.RecordWriter;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.util.Progressable;

/** Keeps a table's rows outside its folder, as the lines of the file that `shelf.path` names. Each is a split. */
@SuppressWarnings("rawtypes")
public class ShelfHandler extends DefaultStorageHandler {
  @Override
  public Class<? extends InputFormat> getInputFormatClass() {
    return Lines.class;
  }

  @Override
  public Class<? extends OutputFormat> getOutputFormatClass() {
    return Lines.class;
  }

  @Override
  public void configureInputJobProperties(TableDesc table, Map<String, String> job) {
    job.put("job.shelf", table.getProperties().getProperty("shelf.path"));
  }

  @Override
  public void configureOutputJobProperties(TableDesc table, Map<String, String> job) {
    configureInputJobProperties(table, job);
  }

  @Override
  public HiveMetaHook getMetaHook() {
    return new Hook();
  }

  public static class Hook extends DefaultHiveMetaHook {
    private static Path shelf(Table table) {
      return Paths.get(table.getParameters().get("shelf.path"));
    }

    private static void fill(Table table, String text) {
      try {
        Files.write(shelf(table), text.getBytes("UTF-8"));
      } catch (IOException error) {
        throw new UncheckedIOException(error);
      }
    }

    public void preCreateTable(Table table) {
      table.putToParameters("shelf.columns", String.valueOf(table.getSd().getColsSize()));
      fill(table, "");
    }

    public void preInsertTable(Table table, boolean overwrites) {
      if (overwrites) {
        fill(table, "");
      }
    }

    public void commitDropTable(Table table, boolean deletesRows) {
      fill(table, "dropped " + table.getTableName() + "\n");
    }

    public void commitCreateTable(Table table) {}

    public void rollbackCreateTable(Table table) {}

    public void preDropTable(Table table) {}

    public void rollbackDropTable(Table table) {}

    public void commitInsertTable(Table table, boolean overwrites) {}

    public void rollbackInsertTable(Table table, boolean overwrites) {}
  }

  public static class Line extends FileSplit {
    private int number;

    public Line() {}

    Line(org.apache.hadoop.fs.Path folder, int number) {
      super(folder, 0, 1, new String[0]);
      this.number = number;
    }

    @Override
    public void write(DataOutput out) throws IOException {
      super.write(out);
      out.writeInt(number);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      super.readFields(in);
      number = in.readInt();
    }
  }

  public static class Lines implements InputFormat<NullWritable, Text>, OutputFormat<NullWritable, Text> {
    public InputSplit[] getSplits(JobConf job, int wanted) throws IOException {
      InputSplit[] splits = new InputSplit[Files.readAllLines(Paths.get(job.get("job.shelf"))).size()];
      java.util.Arrays.setAll(splits, number -> new Line(FileInputFormat.getInputPaths(job)[0], number));
      return splits;
    }

    public RecordReader<NullWritable, Text> getRecordReader(InputSplit split, JobConf job, Reporter reporter)
        throws IOException {
      String line = Files.readAllLines(Paths.get(job.get("job.shelf"))).get(((Line) split).number);
      Iterator<String> lines = Collections.singleton(line).iterator();
      return new RecordReader<NullWritable, Text>() {
        public boolean next(NullWritable key, Text value) {
          boolean hasNext = lines.hasNext();
          lines.forEachRemaining(value::set);
          return hasNext;
        }

        public NullWritable createKey() {
          return NullWritable.get();
        }

        public Text createValue() {
          return new Text();
        }

        public long getPos() {
          return 0;
        }

        public float getProgress() {
          return 0;
        }

        public void close() {}
      };
    }

    public RecordWriter<NullWritable, Text> getRecordWriter(FileSystem files, JobConf job, String name, Progressable progress) {
      return new RecordWriter<NullWritable, Text>() {
        public void write(NullWritable key, Text row) throws IOException {
          Files.write(Paths.get(job.get("job.shelf")), Collections.singleton(row.toString()), StandardOpenOption.APPEND);
        }

        public void close(Reporter reporter) {}
      };
    }

    public void checkOutputSpecs(FileSystem files, JobConf job) {}
  }
}
