package skep.pig;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.mapreduce.task.TaskAttemptContextImpl;
import org.apache.pig.ExecType;
import org.apache.pig.FuncSpec;
import org.apache.pig.backend.hadoop.executionengine.mapReduceLayer.PigMapReduce;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.PigContext;
import org.apache.pig.impl.util.UDFContext;
import org.apache.pig.scripting.ScriptEngine;

/** What Pig sets up around user code: first as the client that plans, then as a task that runs. */
final class Task {
  private final Properties properties = new Properties();
  private final TaskAttemptID attempt;

  Task(Map<?, ?> settings, int stream) {
    properties.putAll(settings);
    attempt = new TaskAttemptID("local", 1, TaskType.MAP, stream, 0);
    if (properties.containsKey("udf.import.list")) {
      PigContext.initializeImportList(properties.getProperty("udf.import.list"));
    }
    UDFContext.getUDFContext().setClientSystemProps(properties);
  }

  /** Reading Hadoop's defaults is slow, and most functions never look at them. */
  Configuration configuration(boolean withDefaults) {
    Configuration configuration = new Configuration(withDefaults);
    properties.forEach((name, value) -> configuration.set((String) name, (String) value));
    return configuration;
  }

  Job job() throws IOException {
    return Job.getInstance(configuration(true));
  }

  /** From here on, user code finds itself in the back end. */
  TaskAttemptContext start(Configuration configuration) {
    configuration.set("mapreduce.job.id", attempt.getJobID().toString());
    configuration.set("mapreduce.task.id", attempt.getTaskID().toString());
    configuration.set("mapreduce.task.attempt.id", attempt.toString());
    configuration.setInt("mapreduce.job.application.attempt.id", 0);
    configuration.setInt("mapreduce.task.partition", attempt.getTaskID().getId());
    configuration.setInt("mapreduce.task.index", attempt.getTaskID().getId());
    UDFContext.getUDFContext().addJobConf(configuration);
    PigMapReduce.sJobConfInternal.set(configuration);
    return new TaskAttemptContextImpl(configuration, attempt);
  }

  /** For each function of a script: its name, its class and the arguments of its constructor. */
  Tuple register(String path, String engine, String namespace) throws IOException {
    List<Tuple> functions = new ArrayList<>();
    @SuppressWarnings("serial")
    PigContext context =
        new PigContext(ExecType.LOCAL, properties) {
          @Override
          public void registerFunction(String alias, FuncSpec spec) {
            String name = spec.getClassName();
            String full = name.contains(".") ? name : "org.apache.pig.impl.builtin." + name;
            List<String> words = new ArrayList<>(Arrays.asList(alias, full));
            words.addAll(Arrays.asList(spec.getCtorArgs()));
            functions.add(Bridge.tuple(words));
          }
        };
    ScriptEngine.getInstance(engine).registerFunctions(path, namespace, context);
    return Bridge.tuple(functions);
  }
}
