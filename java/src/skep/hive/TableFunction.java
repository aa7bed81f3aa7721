package skep.hive;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.hive.ql.exec.MapredContext;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDTF;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorFactory;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import skep.Handler;
import skep.Input;
import skep.Output;

/** A {@code GenericUDTF}. Its rows go back as structs, after the count that each input row made. */
final class TableFunction implements Handler {
  private static final int PROCESS = 2;

  private final GenericUDTF function;
  private final Arguments arguments;
  private final Output rows = new Output();
  private int made;

  TableFunction(Class<?> type, Arguments arguments, Functions.Configurer configurer, Output reply)
      throws Exception {
    this.arguments = arguments;
    function = (GenericUDTF) Functions.instance(type);
    MapredContext context = configurer.contextFor(function, GenericUDTF.class);
    if (context != null) {
      function.configure(context);
    }
    List<String> names = new ArrayList<>();
    while (names.size() < arguments.inspectors.length) {
      names.add("_col" + names.size());
    }
    StructObjectInspector result =
        function.initialize(
            ObjectInspectorFactory.getStandardStructObjectInspector(
                names, Arrays.asList(arguments.inspectors)));
    Encoder encoder = Encoder.of(result);
    function.setCollector(
        row -> {
          encoder.write(row, rows);
          made++;
        });
    reply.writeString(result.getTypeName());
  }

  @Override
  public void handle(int operation, Input request, Output reply) throws Exception {
    if (operation == PROCESS) {
      for (int left = arguments.load(request); left > 0; left--) {
        Object[] row = arguments.next();
        try {
          function.process(row);
        } catch (Exception | LinkageError | StackOverflowError | AssertionError thrown) {
          throw arguments.failure(row, thrown);
        }
        count(reply);
      }
    } else {
      function.close();
      count(reply);
    }
    reply.writePart(rows);
  }

  private void count(Output reply) {
    reply.writeInt(made);
    made = 0;
  }
}
