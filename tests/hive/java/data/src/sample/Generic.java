package sample;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.hive.ql.exec.MapredContext;
import org.apache.hadoop.hive.ql.exec.UDAF;
import org.apache.hadoop.hive.ql.exec.UDAFEvaluator;
import org.apache.hadoop.hive.ql.exec.UDFArgumentException;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDF;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDTF;
import org.apache.hadoop.hive.serde2.objectinspector.ConstantObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorFactory;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorUtils;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorUtils.ObjectInspectorCopyOption;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorFactory;

/** Functions that work with inspectors, aggregates and table functions. */
public final class Generic {
  private abstract static class Named extends GenericUDF {
    @Override
    public String getDisplayString(String[] children) {
      return getClass().getSimpleName() + Arrays.toString(children);
    }
  }

  /** Gives its argument back as Java objects. */
  public static class Echo extends Named {
    private ObjectInspector input;

    @Override
    public ObjectInspector initialize(ObjectInspector[] arguments) throws UDFArgumentException {
      if (arguments.length != 1) {
        throw new UDFArgumentException("echo takes one argument");
      }
      input = arguments[0];
      return ObjectInspectorUtils.getStandardObjectInspector(input, ObjectInspectorCopyOption.JAVA);
    }

    @Override
    public Object evaluate(DeferredObject[] arguments) throws HiveException {
      return ObjectInspectorUtils.copyToStandardObject(arguments[0].get(), input, ObjectInspectorCopyOption.JAVA);
    }
  }

  /** Tells the type of its second argument, and the job's setting that its constant first one names. */
  public static class Inspect extends Named {
    private String name;
    private String type;
    private transient MapredContext context;

    @Override
    public void configure(MapredContext context) {
      this.context = context;
    }

    @Override
    public ObjectInspector initialize(ObjectInspector[] arguments) {
      name = ((ConstantObjectInspector) arguments[0]).getWritableConstantValue().toString();
      type = arguments[1].getTypeName();
      return PrimitiveObjectInspectorFactory.javaStringObjectInspector;
    }

    @Override
    public Object evaluate(DeferredObject[] arguments) {
      return type + " " + context.getJobConf().get(name);
    }
  }

  public static class Longest extends UDAF {
    public static class Evaluator implements UDAFEvaluator {
      private String longest;

      @Override
      public void init() {
        longest = null;
      }

      public boolean iterate(String text) {
        if (text != null && (longest == null || text.length() > longest.length())) {
          longest = text;
        }
        return true;
      }

      public String terminatePartial() {
        return longest;
      }

      public boolean merge(String other) {
        return iterate(other);
      }

      public String terminate() {
        return longest;
      }
    }
  }

  /** Cannot merge, so it must get each group whole. */
  public static class Initials extends UDAF {
    public static class Evaluator implements UDAFEvaluator {
      private final StringBuilder initials = new StringBuilder();

      @Override
      public void init() {
        initials.setLength(0);
      }

      public boolean iterate(String text) {
        initials.append(text.charAt(0));
        return true;
      }

      public String terminatePartial() {
        throw new UnsupportedOperationException();
      }

      public boolean merge(String other) {
        throw new UnsupportedOperationException();
      }

      public String terminate() {
        return initials.toString();
      }
    }
  }

  /** A row for each letter, and one more at the end with the count of all. */
  public static class Letters extends GenericUDTF {
    private int total;

    @Override
    public StructObjectInspector initialize(ObjectInspector[] arguments) {
      List<ObjectInspector> columns = new ArrayList<>();
      columns.add(PrimitiveObjectInspectorFactory.javaStringObjectInspector);
      columns.add(PrimitiveObjectInspectorFactory.javaIntObjectInspector);
      return ObjectInspectorFactory.getStandardStructObjectInspector(Arrays.asList("letter", "place"), columns);
    }

    @Override
    public void process(Object[] arguments) throws HiveException {
      for (char letter : arguments[0] == null ? new char[0] : arguments[0].toString().toCharArray()) {
        forward(new Object[] {String.valueOf(letter), ++total});
      }
    }

    @Override
    public void close() throws HiveException {
      forward(Arrays.asList(null, total));
    }
  }
}
