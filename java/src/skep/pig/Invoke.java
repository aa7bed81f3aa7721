package skep.pig;

import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.List;
import org.apache.pig.EvalFunc;
import org.apache.pig.data.DataType;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.PigContext;
import org.apache.pig.impl.logicalLayer.schema.Schema;

/** The INVOKE operator: a static method of a class or, with no class, a method of the first argument. */
public final class Invoke extends EvalFunc<Object> {
  private final String owner;
  private final String name;
  private Method method;

  public Invoke(String owner, String name) {
    this.owner = owner;
    this.name = name;
  }

  /** As in Pig, the parameters must have just the types of the arguments. */
  private Method find(Schema arguments) {
    int first = owner.isEmpty() ? 1 : 0;
    Class<?>[] types = new Class<?>[arguments == null ? 0 : arguments.size()];
    for (int index = 0; index < types.length; index++) {
      types[index] = DataType.findTypeClass(arguments.getFields().get(index).type);
    }
    if (types.length < first) {
      throw new IllegalArgumentException("INVOKE needs arguments with a known schema");
    }
    try {
      Class<?> holder = owner.isEmpty() ? boxed(types[0]) : PigContext.resolveClassName(owner);
      return holder.getMethod(name, java.util.Arrays.copyOfRange(types, first, types.length));
    } catch (IOException | NoSuchMethodException missing) {
      throw new IllegalArgumentException("INVOKE finds no such method: " + missing.getMessage());
    }
  }

  private static Class<?> boxed(Class<?> type) {
    return java.lang.invoke.MethodType.methodType(type).wrap().returnType();
  }

  @Override
  public Schema outputSchema(Schema arguments) {
    Class<?> returned = find(arguments).getReturnType();
    byte type = DataType.findType(boxed(returned));
    if (type == DataType.ERROR) {
      throw new IllegalArgumentException("Pig has no type for the " + returned.getName() + " that " + name + " gives");
    }
    return new Schema(new Schema.FieldSchema(null, type));
  }

  @Override
  public Object exec(Tuple input) throws IOException {
    if (method == null) {
      method = find(getInputSchema());
    }
    List<Object> values = input.getAll();
    Object target = owner.isEmpty() ? values.get(0) : null;
    try {
      return method.invoke(target, values.subList(owner.isEmpty() ? 1 : 0, values.size()).toArray());
    } catch (IllegalAccessException | InvocationTargetException thrown) {
      throw new IOException(thrown.getCause() == null ? thrown : thrown.getCause());
    }
  }
}
