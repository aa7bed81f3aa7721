package skep.hive;

import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hive.ql.exec.MapredContext;
import org.apache.hadoop.hive.ql.exec.UDAF;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFBridge;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFEvaluator;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFEvaluator.AggregationBuffer;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFEvaluator.Mode;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFParameterInfo;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFResolver;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFResolver2;
import org.apache.hadoop.hive.ql.udf.generic.SimpleGenericUDAFParameterInfo;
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
  private static final int RUN = 5;

  private final Class<?> type;
  private final Arguments arguments;
  private final Functions.Configurer configurer;
  private final GenericUDAFEvaluator mapper;
  private final GenericUDAFEvaluator reducer;
  private final Encoder partialsOut;
  private final Decoder partialsIn;
  private final Encoder results;
  private final Output part = new Output();
  /** Null for a group that has had no row. */
  private final List<AggregationBuffer> groups = new ArrayList<>();
  private final List<Object[]> windowRows = new ArrayList<>();

  AggregateFunction(Class<?> type, Arguments arguments, Functions.Configurer configurer, Output reply)
      throws Exception {
    this.type = type;
    this.arguments = arguments;
    this.configurer = configurer;
    mapper = evaluator();
    reducer = evaluator();
    ObjectInspector partial = mapper.init(Mode.PARTIAL1, arguments.inspectors);
    ObjectInspector shuffled = Decoder.inspector(partial.getTypeName());
    ObjectInspector result = reducer.init(Mode.FINAL, new ObjectInspector[] {shuffled});
    partialsOut = Encoder.of(partial);
    partialsIn = Decoder.of(shuffled);
    results = Encoder.of(result);
    reply.writeString(result.getTypeName());
  }

  private GenericUDAFEvaluator evaluator() throws Exception {
    Object function = Functions.instance(type);
    GenericUDAFResolver resolver =
        function instanceof UDAF ? new GenericUDAFBridge((UDAF) function) : (GenericUDAFResolver) function;
    GenericUDAFEvaluator evaluator =
        resolver instanceof GenericUDAFResolver2
            ? ((GenericUDAFResolver2) resolver).getEvaluator(parameters())
            : resolver.getEvaluator(parameters().getParameters());
    MapredContext context = configurer.contextFor(evaluator, GenericUDAFEvaluator.class);
    if (context != null) {
      evaluator.configure(context);
    }
    return evaluator;
  }

  /** Each version of Hive adds flags to this constructor. All are false for a plain call. */
  private GenericUDAFParameterInfo parameters() throws ReflectiveOperationException {
    java.lang.reflect.Constructor<?> constructor = SimpleGenericUDAFParameterInfo.class.getConstructors()[0];
    Object[] values = new Object[constructor.getParameterCount()];
    java.util.Arrays.fill(values, false);
    values[0] = arguments.inspectors;
    return (GenericUDAFParameterInfo) constructor.newInstance(values);
  }

  @Override
  public void handle(int operation, Input request, Output reply) throws Exception {
    if (operation == UPDATE) {
      update(request);
    } else if (operation == TAKE_PARTIALS) {
      takePartials(request.readInt(), reply);
    } else if (operation == FINISH) {
      finish(request, reply);
    } else if (operation == RUN) {
      run(request, reply);
    }
  }

  private void update(Input request) throws Exception {
    for (int left = arguments.load(request); left > 0; left--) {
      int group = request.readInt();
      grow(group + 1);
      if (groups.get(group) == null) {
        groups.set(group, mapper.getNewAggregationBuffer());
      }
      add(mapper, groups.get(group), arguments.next());
    }
  }

  private void grow(int count) {
    while (groups.size() < count) {
      groups.add(null);
    }
  }

  private void add(GenericUDAFEvaluator evaluator, AggregationBuffer buffer, Object[] row) {
    try {
      evaluator.iterate(buffer, row);
    } catch (Exception | LinkageError | StackOverflowError | AssertionError thrown) {
      throw arguments.failure(row, thrown);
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
    windowRows.clear();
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

  /** Starts again for each frame, as Hive does, since {@code terminate} may spoil its buffer. */
  private void run(Input request, Output reply) throws Exception {
    int before = windowRows.size();
    for (int left = arguments.load(request); left > 0; left--) {
      windowRows.add(arguments.next());
    }
    GenericUDAFEvaluator whole = evaluator();
    Encoder encoder = Encoder.of(whole.init(Mode.COMPLETE, arguments.inspectors));
    Object result = null;
    for (int last = -1; request.hasMore(); ) {
      int end = before + request.readInt();
      if (end != last) {
        AggregationBuffer buffer = whole.getNewAggregationBuffer();
        windowRows.subList(0, end).forEach(row -> add(whole, buffer, row));
        result = whole.terminate(buffer);
        last = end;
      }
      encoder.write(result, part);
    }
    reply.writePart(part);
  }
}
