package skep.pig;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.pig.EvalFunc;
import org.apache.pig.FuncSpec;
import org.apache.pig.backend.hadoop.executionengine.mapReduceLayer.ProgressableReporter;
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
 * An EvalFunc. Pig's own type checker chooses among its overloads and asks for its schema. Algebraic
 * functions and accumulators are called with whole bags, through the exec that they all have.
 */
final class Function {
  private final Task task;
  private final UserFuncExpression call;
  private final LogicalSchema arguments = new LogicalSchema();
  private final Set<Enum<?>> warned = new HashSet<>();
  private EvalFunc<?> running;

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

  Tuple evaluate(Tuple rows) {
    if (running == null) {
      start();
    }
    List<Object> results = new ArrayList<>(rows.size());
    for (Object row : rows.getAll()) {
      try {
        results.add(Values.copy(running.exec((Tuple) row)));
      } catch (IOException | RuntimeException thrown) {
        throw new Failure(row.toString(), thrown);
      }
    }
    return Bridge.tuple(results);
  }

  void finish() {
    if (running != null) {
      running.finish();
    }
  }
}
