package skep.hive;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hive.ql.exec.UDF;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDFUtils.ConversionHelper;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorFactory;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorFactory.ObjectInspectorOptions;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoUtils;

/**
 * A {@code UDF}, with the overload and conversions that Hive picks. Hive's own bridge would first
 * load all its built-in functions, which takes seconds.
 */
final class PlainFunction implements ScalarFunction.Body {
  private final UDF function;
  private final Method method;
  private final ConversionHelper conversion;

  PlainFunction(UDF function, ObjectInspector[] arguments) throws Exception {
    this.function = function;
    List<TypeInfo> types = new ArrayList<>();
    for (ObjectInspector argument : arguments) {
      types.add(TypeInfoUtils.getTypeInfoFromObjectInspector(argument));
    }
    method = function.getResolver().getEvalMethod(types);
    method.setAccessible(true);
    conversion = new ConversionHelper(method, arguments);
  }

  @Override
  public ObjectInspector result() {
    return ObjectInspectorFactory.getReflectionObjectInspector(
        method.getGenericReturnType(), ObjectInspectorOptions.JAVA);
  }

  @Override
  public Object evaluate(Object[] row) throws ReflectiveOperationException {
    return method.invoke(function, conversion.convertIfNecessary(row));
  }

  @Override
  public void close() {}
}
