package skep.hive;

import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFEvaluator;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFEvaluator.AggregationBuffer;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFEvaluator.Mode;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import skep.Handler;
import skep.Input;
import skep.Output;

/**
 * An aggregate, run as Hive runs it with aggregation on the map side: rows become partial results,
 * which skep keeps as bytes, and a group's partial results become its result.
 */
final class AggregateFunction implements Handler {
  private static final int UPDATE = 2;
  private static final int TAKE_PARTIALS = 3;
  private static final int FINISH = 4;

  private final Arguments arguments;
  private final GenericUDAFEvaluator mapper;
  private final GenericUDAFEvaluator reducer;
  private final Encoder partialsOut;
  private final Decoder partialsIn;
  private final Encoder results;
  private final Output part = new Output();
  /** Null for a group that has had no row. */
  private final List<AggregationBuffer> groups = new ArrayList<>();

  AggregateFunction(Class<?> type, Arguments arguments, Functions.Configurer configurer, Output reply)
      throws Exception {
    this.arguments = arguments;
    mapper = Evaluators.of(type, arguments, false, configurer);
    reducer = Evaluators.of(type, arguments, false, configurer);
    ObjectInspector partial = mapper.init(Mode.PARTIAL1, arguments.inspectors);
    ObjectInspector shuffled = Decoder.inspector(partial.getTypeName());
    ObjectInspector result = reducer.init(Mode.FINAL, new ObjectInspector[] {shuffled});
    partialsOut = Encoder.of(partial);
    partialsIn = Decoder.of(shuffled);
    results = Encoder.of(result);
    reply.writeString(result.getTypeName());
  }

  @Override
  public void handle(int operation, Input request, Output reply) throws Exception {
    if (operation == UPDATE) {
      update(request);
    } else if (operation == TAKE_PARTIALS) {
      takePartials(request.readInt(), reply);
    } else if (operation == FINISH) {
      finish(request, reply);
    }
  }

  private void update(Input request) throws Exception {
    for (int left = arguments.load(request); left > 0; left--) {
      int group = request.readInt();
      grow(group + 1);
      if (groups.get(group) == null) {
        groups.set(group, mapper.getNewAggregationBuffer());
      }
      Evaluators.add(mapper, groups.get(group), arguments.next(), arguments);
    }
  }

  private void grow(int count) {
    while (groups.size() < count) {
      groups.add(null);
    }
  }

  private void takePartials(int count, Output reply) throws Exception {
    grow(count);
    List<AggregationBuffer> taken = groups.subList(0, count);
    for (AggregationBuffer buffer : taken) {
      if (buffer != null) {
        partialsOut.write(mapper.terminatePartial(buffer), part);
      }
      reply.writePart(part);
    }
    taken.clear();
  }

  private void finish(Input request, Output reply) throws Exception {
    while (request.hasMore()) {
      AggregationBuffer buffer = reducer.getNewAggregationBuffer();
      for (Input partials = request.readPart(); partials.hasMore(); ) {
        reducer.merge(buffer, partialsIn.read(partials));
      }
      results.write(reducer.terminate(buffer), part);
    }
    reply.writePart(part);
  }
}
