package skep.hive;

import java.lang.reflect.Constructor;
import java.util.Arrays;
import org.apache.hadoop.hive.ql.exec.MapredContext;
import org.apache.hadoop.hive.ql.exec.UDAF;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFBridge;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFEvaluator;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFEvaluator.AggregationBuffer;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFParameterInfo;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFResolver;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFResolver2;
import org.apache.hadoop.hive.ql.udf.generic.SimpleGenericUDAFParameterInfo;

/** Makes and feeds the evaluators of aggregates, old and generic. */
final class Evaluators {
  /** Hive 1 has three parameters there, and none for windows. */
  private static final int PARAMETERS_WITH_WINDOWING = 4;

  private Evaluators() {}

  static GenericUDAFEvaluator of(
      Class<?> type, Arguments arguments, boolean isWindowing, Functions.Configurer configurer) throws Exception {
    Object function = Functions.instance(type);
    GenericUDAFResolver resolver =
        function instanceof UDAF ? new GenericUDAFBridge((UDAF) function) : (GenericUDAFResolver) function;
    GenericUDAFParameterInfo parameters = parameters(arguments, isWindowing);
    GenericUDAFEvaluator evaluator =
        resolver instanceof GenericUDAFResolver2
            ? ((GenericUDAFResolver2) resolver).getEvaluator(parameters)
            : resolver.getEvaluator(parameters.getParameters());
    MapredContext context = configurer.contextFor(evaluator, GenericUDAFEvaluator.class);
    if (context != null) {
      evaluator.configure(context);
    }
    return evaluator;
  }

  /** Each version of Hive adds flags to this constructor. */
  private static GenericUDAFParameterInfo parameters(Arguments arguments, boolean isWindowing)
      throws ReflectiveOperationException {
    Constructor<?> constructor = SimpleGenericUDAFParameterInfo.class.getConstructors()[0];
    Object[] values = new Object[constructor.getParameterCount()];
    Arrays.fill(values, false);
    values[0] = arguments.inspectors;
    values[1] = isWindowing && values.length >= PARAMETERS_WITH_WINDOWING;
    return (GenericUDAFParameterInfo) constructor.newInstance(values);
  }

  static void add(GenericUDAFEvaluator evaluator, AggregationBuffer buffer, Object[] row, Arguments arguments) {
    try {
      evaluator.iterate(buffer, row);
    } catch (Exception | LinkageError | StackOverflowError | AssertionError thrown) {
      throw arguments.failure(row, thrown);
    }
  }
}
