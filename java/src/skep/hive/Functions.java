package skep.hive;

import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.hive.ql.exec.Description;
import org.apache.hadoop.hive.ql.exec.MapredContext;
import org.apache.hadoop.hive.ql.udf.UDFType;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFResolver;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDF;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDTF;
import org.apache.hadoop.mapred.JobConf;
import skep.Handler;
import skep.Input;
import skep.Output;

/** A channel to one of Hive's functions. It is opened once, and then serves that function. */
public final class Functions implements Handler {
  private static final int DESCRIBE = 0;
  private static final int OPEN = 1;

  private enum Kind {
    SCALAR,
    AGGREGATE,
    TABLE
  }

  /** How an aggregate gets the rows of a group. */
  private enum Rows {
    IN_PARTS,
    WHOLE,
    IN_FRAMES
  }

  private final Map<String, String> settings = new HashMap<>();
  private Handler function;

  @Override
  public void handle(int operation, Input request, Output reply) throws Exception {
    if (operation == DESCRIBE) {
      describe(load(request), reply);
    } else if (operation == OPEN) {
      open(load(request), request, reply);
    } else {
      function.handle(operation, request, reply);
    }
  }

  private static Class<?> load(Input request) throws ClassNotFoundException {
    return Class.forName(request.readString());
  }

  private static Kind kind(Class<?> type) {
    if (GenericUDF.class.isAssignableFrom(type)
        || org.apache.hadoop.hive.ql.exec.UDF.class.isAssignableFrom(type)) {
      return Kind.SCALAR;
    }
    if (GenericUDAFResolver.class.isAssignableFrom(type)
        || org.apache.hadoop.hive.ql.exec.UDAF.class.isAssignableFrom(type)) {
      return Kind.AGGREGATE;
    }
    if (GenericUDTF.class.isAssignableFrom(type)) {
      return Kind.TABLE;
    }
    throw new IllegalArgumentException(type.getName() + " is not a UDF, a UDAF or a UDTF");
  }

  private static void describe(Class<?> type, Output reply) {
    Description description = type.getAnnotation(Description.class);
    UDFType declared = type.getAnnotation(UDFType.class);
    reply.writeByte(kind(type).ordinal());
    reply.writeBoolean(declared == null || declared.deterministic() && !declared.stateful());
    reply.writeString(description == null ? "" : description.value());
    reply.writeString(description == null ? "" : description.extended());
  }

  /** Replies with the type of the result. */
  private void open(Class<?> type, Input request, Output reply) throws Exception {
    for (int left = request.readInt(); left > 0; left--) {
      settings.put(request.readString(), request.readString());
    }
    boolean runs = request.readBoolean();
    Rows rows = Rows.values()[request.readByte()];
    Arguments arguments = new Arguments(request);
    Configurer configurer = (target, base) -> runs ? context(target, base) : null;
    switch (kind(type)) {
      case SCALAR:
        function = new ScalarFunction(type, arguments, configurer, reply);
        break;
      case AGGREGATE:
        function =
            rows == Rows.IN_PARTS
                ? new AggregateFunction(type, arguments, configurer, reply)
                : new WholeAggregate(type, arguments, rows == Rows.IN_FRAMES, configurer, reply);
        break;
      default:
        function = new TableFunction(type, arguments, configurer, reply);
    }
  }

  /** Hive calls {@code configure} when a task starts, and not while it compiles the query. */
  interface Configurer {
    /** The task's context, or null where {@code target} need not be given one. */
    MapredContext contextFor(Object target, Class<?> base) throws NoSuchMethodException;
  }

  private MapredContext context(Object target, Class<?> base) throws NoSuchMethodException {
    // Hadoop's configuration is slow to load, and few functions ask for it.
    if (target.getClass().getMethod("configure", MapredContext.class).getDeclaringClass() == base) {
      return null;
    }
    if (MapredContext.get() == null) {
      JobConf job = new JobConf();
      settings.forEach(job::set);
      MapredContext.init(true, job).setReporter(org.apache.hadoop.mapred.Reporter.NULL);
    }
    return MapredContext.get();
  }

  /** Hive makes functions whose constructors are not public, too. */
  static Object instance(Class<?> type) throws ReflectiveOperationException {
    java.lang.reflect.Constructor<?> constructor = type.getDeclaredConstructor();
    constructor.setAccessible(true);
    return constructor.newInstance();
  }
}
