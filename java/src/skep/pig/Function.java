package skep.pig;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import org.apache.pig.Accumulator;
import org.apache.pig.EvalFunc;
import org.apache.pig.FuncSpec;
import org.apache.pig.TerminatingAccumulator;
import org.apache.pig.backend.hadoop.executionengine.mapReduceLayer.ProgressableReporter;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.PigContext;
import org.apache.pig.impl.logicalLayer.FrontendException;
import org.apache.pig.impl.plan.CompilationMessageCollector;
import org.apache.pig.newplan.logical.Util;
import org.apache.pig.newplan.logical.expression.CastExpression;
import org.apache.pig.newplan.logical.expression.ConstantExpression;
import org.apache.pig.newplan.logical.expression.LogicalExpression;
import org.apache.pig.newplan.logical.expression.LogicalExpressionPlan;
import org.apache.pig.newplan.logical.expression.UserFuncExpression;
import org.apache.pig.newplan.logical.relational.LogicalSchema;
import org.apache.pig.newplan.logical.relational.LogicalSchema.LogicalFieldSchema;
import org.apache.pig.newplan.logical.visitor.TypeCheckingExpVisitor;
import skep.Failure;

/**
 * An EvalFunc. Pig's own type checker chooses among its overloads and asks for its schema. A bag
 * comes whole, through the exec that all functions have, but an accumulator is given a large one in blocks.
 */
final class Function {
  private static final int BATCH = 1024;

  private final Task task;
  private final UserFuncExpression call;
  private final LogicalSchema arguments = new LogicalSchema();
  private final Set<Enum<?>> warned = new HashSet<>();
  private EvalFunc<?> running;
  private Iterator<Tuple> unsent;

  /** {@code given} is null where there are no arguments, or their number is unknown. */
  Function(Task task, FuncSpec spec, LogicalSchema given) throws IOException {
    this.task = task;
    LogicalExpressionPlan plan = new LogicalExpressionPlan();
    List<LogicalExpression> values = new ArrayList<>();
    for (int index = 0; given != null && index < given.size(); index++) {
      values.add(standIn(plan, given.getField(index)));
    }
    call = new UserFuncExpression(plan, spec, values, spec.getCtorArgs() != null);
    if (given != null) {
      new TypeCheckingExpVisitor(plan, new CompilationMessageCollector(), null).visit(call);
    }
    for (LogicalExpression argument : call.getArguments()) {
      LogicalFieldSchema field = argument.getFieldSchema().deepCopy();
      field.alias = given.getField(arguments.size()).alias;
      arguments.addField(field);
    }
    call.resetFieldSchema();
  }

  /** An argument of which only the name and the type are known. */
  private static LogicalExpression standIn(LogicalExpressionPlan plan, LogicalFieldSchema field) {
    LogicalExpression named =
        new ConstantExpression(plan, null) {
          @Override
          public LogicalFieldSchema getFieldSchema() throws FrontendException {
            LogicalFieldSchema own = super.getFieldSchema();
            own.alias = field.alias;
            return own;
          }
        };
    return new CastExpression(plan, named, field);
  }

  Tuple describe() throws IOException {
    Tuple result = Schemas.write(Arrays.asList(call.getFieldSchema()));
    List<String> files = new ArrayList<>();
    for (List<String> some : Arrays.asList(call.getEvalFunc().getCacheFiles(), call.getEvalFunc().getShipFiles())) {
      if (some != null) {
        some.stream().filter(file -> !file.endsWith(".jar")).forEach(files::add);
      }
    }
    return Bridge.tuple(Arrays.asList(Schemas.write(arguments), result, Bridge.tuple(files)));
  }

  private void start() {
    task.start(task.configuration(false));
    running = (EvalFunc<?>) PigContext.instantiateFuncFromSpec(call.getFuncSpec());
    running.setUDFContextSignature(call.getSignature());
    running.setInputSchema(Util.translateSchema(arguments));
    running.setReporter(new ProgressableReporter());
    running.setPigLogger(
        (source, message, kind) -> {
          if (warned.add(kind)) {
            System.err.println("Warning: " + source.getClass().getName() + ": " + message);
          }
        });
  }

  Tuple evaluate(Tuple rows) throws IOException {
    List<Object> results = new ArrayList<>(rows.size());
    for (Object row : rows.getAll()) {
      results.add(Values.copy(exec((Tuple) row)));
    }
    return Bridge.tuple(results);
  }

  /** Whether there is a bag, whose tuples {@link #read} then gives. */
  boolean evaluateToBag(Tuple row) {
    DataBag bag = (DataBag) exec(row);
    unsent = bag == null ? null : bag.iterator();
    return bag != null;
  }

  Tuple read() throws IOException {
    List<Object> tuples = new ArrayList<>();
    while (tuples.size() < BATCH && unsent.hasNext()) {
      tuples.add(Values.copy(unsent.next()));
    }
    return Bridge.tuple(tuples);
  }

  private Object exec(Tuple row) {
    if (running == null) {
      start();
    }
    int blocks = 0;
    for (Object field : row.getAll()) {
      blocks = Math.max(blocks, field instanceof FileBag ? ((FileBag) field).blocks() : 0);
    }
    try {
      return blocks > 0 && running instanceof Accumulator ? accumulate(row, blocks) : running.exec(row);
    } catch (IOException | RuntimeException thrown) {
      throw new Failure(blocks > 0 ? "a bag that is too large to show" : row.toString(), thrown);
    }
  }

  /** Only one bag can be cut into blocks, since a function may pair the tuples of several. */
  private Object accumulate(Tuple row, int blocks) throws IOException {
    if (row.getAll().stream().filter(field -> field instanceof DataBag).count() > 1) {
      return running.exec(row);
    }
    Accumulator<?> accumulator = (Accumulator<?>) running;
    for (int number = 0; number < blocks; number++) {
      List<Object> fields = new ArrayList<>();
      for (Object field : row.getAll()) {
        fields.add(field instanceof FileBag ? ((FileBag) field).block(number) : field);
      }
      accumulator.accumulate(Bridge.tuple(fields));
      if (running instanceof TerminatingAccumulator && ((TerminatingAccumulator<?>) running).isFinished()) {
        break;
      }
    }
    Object result = accumulator.getValue();
    accumulator.cleanup();
    return result;
  }

  void finish() {
    if (running != null) {
      running.finish();
    }
  }
}
