package skep.hive;

import java.io.IOException;
import org.apache.hadoop.hive.ql.exec.MapredContext;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDF;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;

/** A {@code GenericUDF}. */
final class GenericFunction implements ScalarFunction.Body {
  private final GenericUDF function;
  private final ObjectInspector result;
  private final GenericUDF.DeferredObject[] deferred;

  GenericFunction(GenericUDF function, ObjectInspector[] arguments, Functions.Configurer configurer)
      throws Exception {
    this.function = function;
    MapredContext context = configurer.contextFor(function, GenericUDF.class);
    if (context != null) {
      function.configure(context);
    }
    result = function.initialize(arguments);
    deferred = new GenericUDF.DeferredObject[arguments.length];
  }

  @Override
  public ObjectInspector result() {
    return result;
  }

  @Override
  public Object evaluate(Object[] row) throws Exception {
    for (int index = 0; index < row.length; index++) {
      deferred[index] = new GenericUDF.DeferredJavaObject(row[index]);
    }
    return function.evaluate(deferred);
  }

  @Override
  public void close() throws IOException {
    function.close();
  }
}
