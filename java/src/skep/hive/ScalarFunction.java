package skep.hive;

import org.apache.hadoop.hive.ql.exec.MapredContext;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDF;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDFBridge;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import skep.Handler;
import skep.Input;
import skep.Output;

/** A {@code GenericUDF}, or a plain {@code UDF} behind Hive's own bridge. */
final class ScalarFunction implements Handler {
  private static final int EVALUATE = 2;

  private final GenericUDF function;
  private final Arguments arguments;
  private final Encoder results;
  private final Output column = new Output();

  ScalarFunction(Class<?> type, String name, Arguments arguments, Functions.Configurer configurer, Output reply)
      throws Exception {
    this.arguments = arguments;
    function =
        GenericUDF.class.isAssignableFrom(type)
            ? (GenericUDF) Functions.instance(type)
            : new GenericUDFBridge(name, false, type.getName());
    MapredContext context = configurer.contextFor(function, GenericUDF.class);
    if (context != null) {
      function.configure(context);
    }
    ObjectInspector result = function.initialize(arguments.inspectors);
    results = Encoder.of(result);
    reply.writeString(result.getTypeName());
  }

  @Override
  public void handle(int operation, Input request, Output reply) throws Exception {
    if (operation != EVALUATE) {
      function.close();
      return;
    }
    GenericUDF.DeferredObject[] deferred = new GenericUDF.DeferredObject[arguments.inspectors.length];
    for (int left = arguments.load(request); left > 0; left--) {
      Object[] row = arguments.next();
      for (int index = 0; index < row.length; index++) {
        deferred[index] = new GenericUDF.DeferredJavaObject(row[index]);
      }
      try {
        results.write(function.evaluate(deferred), column);
      } catch (Exception | LinkageError | StackOverflowError | AssertionError thrown) {
        throw arguments.failure(row, thrown);
      }
    }
    reply.writePart(column);
  }
}
