package skep.hive;

import java.io.Closeable;
import org.apache.hadoop.hive.ql.exec.UDF;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDF;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import skep.Handler;
import skep.Input;
import skep.Output;

/** A function that gives one value for each row. */
final class ScalarFunction implements Handler {
  private static final int EVALUATE = 2;

  /** One of the two ways to write such a function. */
  interface Body extends Closeable {
    ObjectInspector result();

    Object evaluate(Object[] row) throws Exception;
  }

  private final Body function;
  private final Arguments arguments;
  private final Encoder results;
  private final Output column = new Output();

  ScalarFunction(Class<?> type, Arguments arguments, Functions.Configurer configurer, Output reply)
      throws Exception {
    this.arguments = arguments;
    Object instance = Functions.instance(type);
    function =
        instance instanceof UDF
            ? new PlainFunction((UDF) instance, arguments.inspectors)
            : new GenericFunction((GenericUDF) instance, arguments.inspectors, configurer);
    ObjectInspector result = function.result();
    results = Encoder.of(result);
    reply.writeString(result.getTypeName());
  }

  @Override
  public void handle(int operation, Input request, Output reply) throws Exception {
    if (operation != EVALUATE) {
      function.close();
      return;
    }
    for (int left = arguments.load(request); left > 0; left--) {
      Object[] row = arguments.next();
      try {
        results.write(function.evaluate(row), column);
      } catch (Exception | LinkageError | StackOverflowError | AssertionError thrown) {
        throw arguments.failure(row, thrown);
      }
    }
    reply.writePart(column);
  }
}
