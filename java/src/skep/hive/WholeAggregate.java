package skep.hive;

import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hive.ql.exec.WindowFunctionDescription;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFEvaluator;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFEvaluator.AggregationBuffer;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFEvaluator.Mode;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import skep.Handler;
import skep.Input;
import skep.Output;

/**
 * An aggregate that gets all the rows of a group at once, as Hive runs it over a window or with no
 * aggregation on the map side. Such functions often cannot merge.
 */
final class WholeAggregate implements Handler {
  private static final int FINISH = 4;

  private final Arguments arguments;
  private final GenericUDAFEvaluator evaluator;
  private final Encoder results;
  private final Output column = new Output();

  WholeAggregate(
      Class<?> type, Arguments arguments, boolean isWindowing, Functions.Configurer configurer, Output reply)
      throws Exception {
    WindowFunctionDescription declared = type.getAnnotation(WindowFunctionDescription.class);
    if (isWindowing && declared != null && declared.pivotResult()) {
      throw new UnsupportedOperationException("a window function with pivotResult is not supported by skep");
    }
    this.arguments = arguments;
    evaluator = Evaluators.of(type, arguments, isWindowing, configurer);
    ObjectInspector result = evaluator.init(Mode.COMPLETE, arguments.inspectors);
    results = Encoder.of(result);
    reply.writeString(result.getTypeName());
  }

  /** The request holds the rows of each group, or else one run of rows and the ends of frames in it. */
  @Override
  public void handle(int operation, Input request, Output reply) throws Exception {
    if (operation == FINISH) {
      while (request.hasMore()) {
        results.write(result(rows(request.readPart())), column);
      }
    } else {
      List<Object[]> rows = rows(request.readPart());
      Object result = null;
      for (int last = -1; request.hasMore(); ) {
        int end = request.readInt();
        // Starts again for each frame, as Hive does, since terminate may spoil its buffer.
        result = end == last ? result : result(rows.subList(0, end));
        last = end;
        results.write(result, column);
      }
    }
    reply.writePart(column);
  }

  private List<Object[]> rows(Input in) {
    List<Object[]> rows = new ArrayList<>();
    while (in.hasMore()) {
      rows.add(arguments.read(in));
    }
    return rows;
  }

  private Object result(List<Object[]> rows) throws Exception {
    AggregationBuffer buffer = evaluator.getNewAggregationBuffer();
    rows.forEach(row -> Evaluators.add(evaluator, buffer, row, arguments));
    return evaluator.terminate(buffer);
  }
}
