package skep.hive;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.metastore.DefaultHiveMetaHook;
import org.apache.hadoop.hive.metastore.HiveMetaHook;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.SerDeInfo;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.ql.exec.FileSinkOperator;
import org.apache.hadoop.hive.ql.io.HiveOutputFormat;
import org.apache.hadoop.hive.ql.io.HivePassThroughOutputFormat;
import org.apache.hadoop.hive.ql.metadata.HiveStorageHandler;
import org.apache.hadoop.hive.ql.plan.TableDesc;
import org.apache.hadoop.hive.serde2.objectinspector.StructField;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapred.FileInputFormat;
import org.apache.hadoop.mapred.InputFormat;
import org.apache.hadoop.mapred.InputSplit;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.JobContext;
import org.apache.hadoop.mapred.JobContextImpl;
import org.apache.hadoop.mapred.OutputCommitter;
import org.apache.hadoop.mapred.OutputFormat;
import org.apache.hadoop.mapred.TaskAttemptContext;
import org.apache.hadoop.mapred.TaskAttemptContextImpl;
import org.apache.hadoop.mapred.TaskAttemptID;
import org.apache.hadoop.mapreduce.TaskType;
import skep.Input;
import skep.Output;

/** What Hive asks of the class after {@code STORED BY}: a job's properties, its splits, and the metastore's hooks. */
final class StorageHandler {
  private static final int CREATE = 0;
  private static final int DROP = 1;
  private static final int BEFORE_INSERT = 2;
  private static final int AFTER_INSERT = 3;

  final HiveStorageHandler handler;
  private final Tables table;

  StorageHandler(Tables table, Class<?> type) {
    this.table = table;
    handler = (HiveStorageHandler) table.instance(type);
    Properties properties = table.properties;
    properties.setProperty("serialization.lib", handler.getSerDeClass().getName());
    properties.setProperty("file.inputformat", handler.getInputFormatClass().getName());
  }

  /** Lets the handler add to the job that is about to read or to write. */
  private void configure(boolean reads) {
    TableDesc description =
        new TableDesc(handler.getInputFormatClass(), handler.getOutputFormatClass(), table.properties);
    Map<String, String> added = new HashMap<>();
    if (reads) {
      handler.configureInputJobProperties(description, added);
    } else {
      handler.configureOutputJobProperties(description, added);
    }
    description.setJobProperties(added);
    added.forEach(table.job::set);
    handler.configureJobConf(description, table.job);
  }

  @SuppressWarnings("unchecked")
  InputFormat<Object, Writable> inputFormat() {
    configure(true);
    JobConf job = table.job;
    IntStream positions = IntStream.range(0, table.properties.getProperty("columns").split(",").length);
    job.set("hive.io.file.readcolumn.ids", positions.mapToObj(String::valueOf).collect(Collectors.joining(",")));
    job.set("hive.io.file.readcolumn.names", table.properties.getProperty("columns"));
    FileInputFormat.setInputPaths(job, location());
    return (InputFormat<Object, Writable>) table.instance(handler.getInputFormatClass());
  }

  private Path location() {
    return new Path(table.properties.getProperty("location"));
  }

  /** The whole write is one task. A committer that the handler names has its say when the writer is closed. */
  FileSinkOperator.RecordWriter writer() throws IOException {
    JobConf job = table.job;
    TaskAttemptID attempt = new TaskAttemptID(String.valueOf(System.nanoTime()), 1, TaskType.MAP, 0, 0);
    job.set("mapreduce.task.attempt.id", attempt.toString());
    job.setInt("mapreduce.task.partition", 0);
    configure(false);
    HiveOutputFormat<?, ?> format =
        new HivePassThroughOutputFormat<>((OutputFormat<?, ?>) table.instance(handler.getOutputFormatClass()));
    format.checkOutputSpecs(null, job);
    if (job.get("mapred.output.committer.class") == null) {
      return TableWriter.open(table, format, location(), false);
    }
    OutputCommitter committer = job.getOutputCommitter();
    JobContext whole = new JobContextImpl(job, attempt.getJobID());
    TaskAttemptContext task = new TaskAttemptContextImpl(job, attempt);
    committer.setupJob(whole);
    committer.setupTask(task);
    FileSinkOperator.RecordWriter writer = TableWriter.open(table, format, location(), false);
    return new FileSinkOperator.RecordWriter() {
      @Override
      public void write(Writable row) throws IOException {
        writer.write(row);
      }

      @Override
      public void close(boolean aborts) throws IOException {
        writer.close(aborts);
        if (committer.needsTaskCommit(task)) {
          committer.commitTask(task);
        }
        committer.commitJob(whole);
      }
    };
  }

  /** Each goes with the name of its class, so that another channel can read it. */
  void writeSplits(int wanted, Output reply) throws IOException {
    InputSplit[] splits = inputFormat().getSplits(table.job, wanted);
    reply.writeInt(splits.length);
    for (InputSplit split : splits) {
      DataOutputBuffer bytes = new DataOutputBuffer();
      bytes.writeUTF(split.getClass().getName());
      split.write(bytes);
      reply.writeBytes(bytes.getData(), bytes.getLength());
    }
  }

  InputSplit readSplit(byte[] written) throws IOException, ClassNotFoundException {
    DataInputBuffer bytes = new DataInputBuffer();
    bytes.reset(written, written.length);
    InputSplit split = (InputSplit) table.instance(Class.forName(bytes.readUTF()));
    split.readFields(bytes);
    return split;
  }

  /** Replies with the table's properties, which a hook may change. */
  void runHook(Input request, Output reply) throws Exception {
    int event = request.readByte();
    boolean flag = request.readBoolean();
    Table described = describe(Tables.readPairs(request), Tables.readPairs(request));
    HiveMetaHook hook = handler.getMetaHook();
    if (hook != null && event == CREATE) {
      hook.preCreateTable(described);
      hook.commitCreateTable(described);
    } else if (hook != null && event == DROP) {
      hook.preDropTable(described);
      hook.commitDropTable(described, flag);
    } else if (hook instanceof DefaultHiveMetaHook) {
      DefaultHiveMetaHook inserts = (DefaultHiveMetaHook) hook;
      if (event == BEFORE_INSERT) {
        inserts.preInsertTable(described, flag);
      } else if (event == AFTER_INSERT) {
        inserts.commitInsertTable(described, flag);
      } else {
        inserts.rollbackInsertTable(described, flag);
      }
    }
    reply.writeInt(described.getParametersSize());
    described.getParameters().forEach((name, value) -> {
      reply.writeString(name);
      reply.writeString(value);
    });
  }

  private Table describe(Map<String, String> properties, Map<String, String> serdeProperties) throws Exception {
    StorageDescriptor storage = new StorageDescriptor();
    for (StructField field : ((StructObjectInspector) table.serde.getObjectInspector()).getAllStructFieldRefs()) {
      storage.addToCols(new FieldSchema(field.getFieldName(), field.getFieldObjectInspector().getTypeName(), null));
    }
    storage.setSerdeInfo(new SerDeInfo(null, handler.getSerDeClass().getName(), serdeProperties));
    Table described = new Table();
    String[] name = table.properties.getProperty("name").split("\\.", 2);
    described.setDbName(name[0]);
    described.setTableName(name[1]);
    described.setTableType("true".equalsIgnoreCase(properties.get("EXTERNAL")) ? "EXTERNAL_TABLE" : "MANAGED_TABLE");
    described.setSd(storage);
    described.setPartitionKeys(new ArrayList<>());
    described.setParameters(properties);
    return described;
  }
}
