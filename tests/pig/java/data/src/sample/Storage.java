package sample;

import java.io.IOException;
import java.util.*;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.*;
import org.apache.hadoop.mapreduce.*;
import org.apache.hadoop.mapreduce.lib.input.*;
import org.apache.hadoop.mapreduce.lib.output.*;
import org.apache.pig.*;
import org.apache.pig.backend.hadoop.executionengine.mapReduceLayer.PigSplit;
import org.apache.pig.builtin.PigStorage;
import org.apache.pig.data.*;
import org.apache.pig.impl.util.UDFContext;

public class Storage {
  /** Gives the name of the file, and the cells of each line from the last to the first. */
  public static class Backwards extends LoadFunc {
    private RecordReader<?, ?> reader;
    private String file;

    public void setLocation(String location, Job job) throws IOException {
      FileInputFormat.setInputPaths(job, location);
    }

    public InputFormat<?, ?> getInputFormat() {
      return new TextInputFormat();
    }

    public void prepareToRead(RecordReader reader, PigSplit split) {
      this.reader = reader;
      file = ((FileSplit) split.getWrappedSplit()).getPath().getName();
    }

    public Tuple getNext() throws IOException {
      try {
        if (!reader.nextKeyValue()) {
          return null;
        }
        LinkedList<Object> fields = new LinkedList<>();
        for (String cell : reader.getCurrentValue().toString().split("\t", -1)) {
          fields.addFirst(cell.isEmpty() ? null : new DataByteArray(cell));
        }
        fields.addFirst(file);
        return Functions.TUPLES.newTuple(fields);
      } catch (InterruptedException interrupted) {
        throw new IOException(interrupted);
      }
    }
  }

  /** A loader that builds on Pig's own. */
  public static class Headed extends PigStorage {
    private boolean hasSkipped;

    public Tuple getNext() throws IOException {
      if (!hasSkipped) {
        hasSkipped = super.getNext() != null;
      }
      return super.getNext();
    }
  }

  /** Writes each field after its name. */
  public static class Labelled extends StoreFunc {
    private final String between;
    private String signature;
    private RecordWriter<NullWritable, Text> writer;

    public Labelled(String between) {
      this.between = between;
    }

    public void setStoreFuncUDFContextSignature(String signature) {
      this.signature = signature;
    }

    private Properties kept() {
      return UDFContext.getUDFContext().getUDFProperties(getClass(), new String[] {signature});
    }

    public void checkSchema(ResourceSchema schema) {
      kept().setProperty("names", String.join(",", schema.fieldNames()));
    }

    public OutputFormat<?, ?> getOutputFormat() {
      return new TextOutputFormat<NullWritable, Text>();
    }

    public void setStoreLocation(String location, Job job) {
      FileOutputFormat.setOutputPath(job, new Path(location));
    }

    @SuppressWarnings("unchecked")
    public void prepareToWrite(RecordWriter writer) {
      this.writer = writer;
    }

    public void putNext(Tuple tuple) throws IOException {
      List<String> cells = new ArrayList<>();
      for (String name : kept().getProperty("names").split(",")) {
        cells.add(name + between + tuple.get(cells.size()));
      }
      try {
        writer.write(NullWritable.get(), new Text(String.join(" ", cells)));
      } catch (InterruptedException interrupted) {
        throw new IOException(interrupted);
      }
    }
  }

  /** Gives a streaming command the fields with a word between them, and cuts its lines at that word. */
  public static class Worded extends PigStreamingBase {
    private final String word;

    public Worded(String word) {
      this.word = word;
    }

    public LoadCaster getLoadCaster() {
      return new org.apache.pig.builtin.Utf8StorageConverter();
    }

    public WritableByteArray serializeToBytes(Tuple row) throws IOException {
      WritableByteArray line = new WritableByteArray();
      line.write((row.toDelimitedString(word) + "\n").getBytes("UTF-8"));
      return line;
    }

    public Tuple deserialize(byte[] bytes, int offset, int length) throws IOException {
      Tuple row = Functions.TUPLES.newTuple();
      for (String cell : new String(bytes, offset, length, "UTF-8").split(word)) {
        row.append(new DataByteArray(cell));
      }
      return row;
    }
  }
}
