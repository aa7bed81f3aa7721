package skep.hive;

import java.io.File;
import java.util.Properties;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.serde2.AbstractSerDe;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.util.ReflectionUtils;
import skep.Handler;
import skep.Input;
import skep.Output;

/** A channel to a table's SerDe. It is opened once, and then reads or writes one file. */
public final class Tables implements Handler {
  private static final int OPEN = 0;
  private static final int READ = 1;
  private static final int WRITE = 2;

  /** Hadoop's defaults are slow to load, and a table may have many files. */
  private static final JobConf DEFAULTS = new JobConf();

  final JobConf job = new JobConf(DEFAULTS);
  final Properties properties = new Properties();
  AbstractSerDe serde;
  private Handler file;

  @Override
  public void handle(int operation, Input request, Output reply) throws Exception {
    if (operation == OPEN) {
      open(request, reply);
    } else if (operation == READ) {
      file = new TableReader(this, request);
    } else if (operation == WRITE) {
      file = new TableWriter(this, request);
    } else {
      file.handle(operation, request, reply);
    }
  }

  /** Replies with the type of a row. */
  private void open(Input request, Output reply) throws Exception {
    Class<?> type = Class.forName(request.readString());
    for (int left = request.readInt(); left > 0; left--) {
      job.set(request.readString(), request.readString());
    }
    for (int left = request.readInt(); left > 0; left--) {
      properties.setProperty(request.readString(), request.readString());
    }
    // Input and output formats find the table's properties in the job.
    properties.stringPropertyNames().forEach(name -> job.set(name, properties.getProperty(name)));
    serde = (AbstractSerDe) instance(type);
    serde.initialize(job, properties, null);
    reply.writeString(serde.getObjectInspector().getTypeName());
  }

  Object instance(Class<?> type) {
    return ReflectionUtils.newInstance(type, job);
  }

  static Path path(String local) {
    return new Path(new File(local).toURI());
  }
}
