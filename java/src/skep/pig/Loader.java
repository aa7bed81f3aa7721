package skep.pig;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.pig.FuncSpec;
import org.apache.pig.LoadCaster;
import org.apache.pig.LoadFunc;
import org.apache.pig.LoadMetadata;
import org.apache.pig.ResourceSchema;
import org.apache.pig.ResourceSchema.ResourceFieldSchema;
import org.apache.pig.backend.hadoop.executionengine.mapReduceLayer.PigSplit;
import org.apache.pig.data.DataByteArray;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.PigContext;
import org.apache.pig.impl.util.CastUtils;
import org.apache.pig.newplan.logical.Util;
import org.apache.pig.newplan.logical.relational.LogicalSchema;

/** A LoadFunc, which reads its splits one after the other, each with an instance of its own. */
final class Loader {
  private static final int BATCH = 4096;

  private final Task task;
  private final FuncSpec spec;
  private final String location;
  private ResourceFieldSchema[] declared = {};
  private Job job;
  private Iterator<InputSplit> splits;
  private int splitIndex;
  private LoadFunc loader;
  private LoadCaster caster;
  private RecordReader<?, ?> reader;

  Loader(Task task, FuncSpec spec, String location, String folder) throws IOException {
    this.task = task;
    this.spec = spec;
    loader = instance();
    this.location = loader.relativeToAbsolutePath(location, new Path(folder));
  }

  private LoadFunc instance() {
    LoadFunc made = (LoadFunc) PigContext.instantiateFuncFromSpec(spec);
    made.setUDFContextSignature("load");
    return made;
  }

  /** The loader's own schema. Where it has none, its caster turns bytes into the declared types. */
  LogicalSchema schema(LogicalSchema written) throws IOException {
    ResourceSchema own = loader instanceof LoadMetadata ? ((LoadMetadata) loader).getSchema(location, task.job()) : null;
    if (own != null) {
      return Util.translateSchema(org.apache.pig.impl.logicalLayer.schema.Schema.getPigSchema(own));
    }
    if (written != null) {
      declared = new ResourceSchema(written).getFields();
    }
    return null;
  }

  Tuple read() throws IOException, InterruptedException {
    List<Object> rows = new ArrayList<>();
    while (rows.size() < BATCH && (reader != null || openNext())) {
      Tuple row = loader.getNext();
      if (row == null) {
        reader.close();
        reader = null;
      } else {
        rows.add(cast((Tuple) Values.copy(row)));
      }
    }
    return Bridge.tuple(rows);
  }

  private Tuple cast(Tuple row) throws IOException {
    for (int index = 0; caster != null && index < Math.min(row.size(), declared.length); index++) {
      if (row.get(index) instanceof DataByteArray) {
        byte[] bytes = ((DataByteArray) row.get(index)).get();
        row.set(index, CastUtils.convertToType(caster, bytes, declared[index], declared[index].getType()));
      }
    }
    return row;
  }

  private boolean openNext() throws IOException, InterruptedException {
    if (splits == null) {
      job = task.job();
      loader.setLocation(location, job);
      InputFormat<?, ?> format = loader.getInputFormat();
      splits = format.getSplits(job).iterator();
    }
    if (!splits.hasNext()) {
      return false;
    }
    InputSplit split = splits.next();
    TaskAttemptContext context = task.start(job.getConfiguration());
    loader = instance();
    loader.setLocation(location, job);
    caster = loader.getLoadCaster();
    InputFormat<?, ?> format = loader.getInputFormat();
    reader = format.createRecordReader(split, context);
    reader.initialize(split, context);
    PigSplit wrapped = new PigSplit(new InputSplit[] {split}, 0, new ArrayList<>(), splitIndex++);
    wrapped.setConf(job.getConfiguration());
    loader.prepareToRead(reader, wrapped);
    return true;
  }
}
