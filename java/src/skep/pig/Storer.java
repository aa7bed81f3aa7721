package skep.pig;

import java.io.IOException;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.FileAlreadyExistsException;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.JobStatus;
import org.apache.hadoop.mapreduce.OutputCommitter;
import org.apache.hadoop.mapreduce.OutputFormat;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.pig.FuncSpec;
import org.apache.pig.OverwritableStoreFunc;
import org.apache.pig.ResourceSchema;
import org.apache.pig.StoreFuncInterface;
import org.apache.pig.StoreMetadata;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.PigContext;
import org.apache.pig.newplan.logical.relational.LogicalSchema;

/** A StoreFunc, run as a job of one task. */
final class Storer {
  private final Task task;
  private final Job job;
  private final StoreFuncInterface storer;
  private final String location;
  private ResourceSchema schema;
  private TaskAttemptContext context;
  private OutputCommitter committer;
  private RecordWriter<?, ?> writer;

  Storer(Task task, FuncSpec spec, String location, String folder) throws IOException {
    this.task = task;
    job = task.job();
    storer = (StoreFuncInterface) PigContext.instantiateFuncFromSpec(spec);
    storer.setStoreFuncUDFContextSignature("store");
    this.location = storer.relToAbsPathForStoreLocation(location, new Path(folder));
  }

  /** Null if the location is free, true if the storer replaces what is there, and else why it cannot be written. */
  Object check(LogicalSchema rows) throws IOException, InterruptedException {
    if (rows != null) {
      schema = new ResourceSchema(rows);
      storer.checkSchema(schema);
    }
    storer.setStoreLocation(location, job);
    try {
      storer.getOutputFormat().checkOutputSpecs(job);
    } catch (IOException refusal) {
      boolean replaces = overwrites() && refusal instanceof FileAlreadyExistsException;
      return replaces ? Boolean.TRUE : String.valueOf(refusal.getMessage());
    }
    return null;
  }

  private boolean overwrites() {
    return storer instanceof OverwritableStoreFunc && ((OverwritableStoreFunc) storer).shouldOverwrite();
  }

  void open() throws IOException, InterruptedException {
    OutputFormat<?, ?> format = storer.getOutputFormat();
    context = task.start(job.getConfiguration());
    committer = format.getOutputCommitter(context);
    committer.setupJob(context);
    committer.setupTask(context);
    writer = format.getRecordWriter(context);
    storer.prepareToWrite(writer);
  }

  void write(Tuple rows) throws IOException {
    for (Object row : rows.getAll()) {
      storer.putNext((Tuple) row);
    }
  }

  void commit() throws IOException, InterruptedException {
    writer.close(context);
    if (committer.needsTaskCommit(context)) {
      committer.commitTask(context);
    }
    committer.commitJob(context);
    if (schema != null && storer instanceof StoreMetadata) {
      ((StoreMetadata) storer).storeSchema(schema, location, job);
    }
    storer.cleanupOnSuccess(location, job);
  }

  void abort() throws IOException {
    committer.abortTask(context);
    committer.abortJob(context, JobStatus.State.FAILED);
    storer.cleanupOnFailure(location, job);
  }
}
