package skep.hive;

import java.io.File;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Properties;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.ql.metadata.HiveStorageHandler;
import org.apache.hadoop.hive.serde2.AbstractSerDe;
import org.apache.hadoop.mapred.InputSplit;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.util.ReflectionUtils;
import skep.Handler;
import skep.Input;
import skep.Output;

/** A channel to a table's SerDe or storage handler. It is opened once, and then reads or writes one file or split. */
public final class Tables implements Handler {
  private static final int OPEN = 0;
  private static final int READ = 1;
  private static final int WRITE = 2;
  private static final int LIST_SPLITS = 5;
  private static final int READ_SPLIT = 6;
  private static final int WRITE_STORE = 7;
  private static final int RUN_HOOK = 8;

  /** Hadoop's defaults are slow to load, and a table may have many files. */
  private static final JobConf DEFAULTS = new JobConf();

  final JobConf job = new JobConf(DEFAULTS);
  final Properties properties = new Properties();
  AbstractSerDe serde;
  private StorageHandler store;
  private Handler file;

  @Override
  public void handle(int operation, Input request, Output reply) throws Exception {
    if (operation == OPEN) {
      open(request, reply);
    } else if (operation == READ) {
      file = TableReader.ofFile(this, request);
    } else if (operation == WRITE) {
      file = TableWriter.ofFile(this, request);
    } else if (operation == LIST_SPLITS) {
      store.writeSplits(request.readInt(), reply);
    } else if (operation == READ_SPLIT) {
      InputSplit[] only = {store.readSplit(request.readBytes())};
      file = new TableReader(this, store.inputFormat(), only, request);
    } else if (operation == WRITE_STORE) {
      file = new TableWriter(this, store.writer(), request);
    } else if (operation == RUN_HOOK) {
      store.runHook(request, reply);
    } else {
      file.handle(operation, request, reply);
    }
  }

  /** Replies with the type of a row. */
  private void open(Input request, Output reply) throws Exception {
    Class<?> type = Class.forName(request.readString());
    readPairs(request).forEach(job::set);
    properties.putAll(readPairs(request));
    // Input and output formats find the table's properties in the job.
    properties.stringPropertyNames().forEach(name -> job.set(name, properties.getProperty(name)));
    if (HiveStorageHandler.class.isAssignableFrom(type)) {
      store = new StorageHandler(this, type);
      type = store.handler.getSerDeClass();
    }
    serde = (AbstractSerDe) instance(type);
    serde.initialize(job, properties, null);
    reply.writeString(serde.getObjectInspector().getTypeName());
  }

  static Map<String, String> readPairs(Input request) {
    Map<String, String> pairs = new LinkedHashMap<>();
    for (int left = request.readInt(); left > 0; left--) {
      pairs.put(request.readString(), request.readString());
    }
    return pairs;
  }

  Object instance(Class<?> type) {
    return ReflectionUtils.newInstance(type, job);
  }

  static Path path(String local) {
    return new Path(new File(local).toURI());
  }
}
