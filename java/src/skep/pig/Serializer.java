package skep.pig;

import java.io.IOException;
import java.util.Arrays;
import org.apache.pig.EvalFunc;
import org.apache.pig.FuncSpec;
import org.apache.pig.PigToStream;
import org.apache.pig.PigStreamingBase;
import org.apache.pig.StreamToPig;
import org.apache.pig.data.DataByteArray;
import org.apache.pig.data.Tuple;
import org.apache.pig.data.WritableByteArray;
import org.apache.pig.impl.PigContext;

/** The class after USING in a streaming command, as a function. Each takes that class and its arguments. */
public final class Serializer {
  private Serializer() {}

  private static Object instance(String[] words) {
    String[] arguments = words.length == 1 ? null : Arrays.copyOfRange(words, 1, words.length);
    return PigContext.instantiateFuncFromSpec(new FuncSpec(words[0], arguments));
  }

  /** Gives the line for a row, without its end. */
  public static final class ToLine extends EvalFunc<DataByteArray> {
    private final PigToStream serializer;

    public ToLine(String... words) {
      serializer = (PigToStream) instance(words);
    }

    @Override
    public DataByteArray exec(Tuple row) throws IOException {
      byte[] line;
      if (serializer instanceof PigStreamingBase) {
        WritableByteArray written = ((PigStreamingBase) serializer).serializeToBytes(row);
        line = Arrays.copyOf(written.getData(), written.getLength());
      } else {
        line = serializer.serialize(row);
      }
      if (line.length == 0 || line[line.length - 1] != '\n') {
        throw new IOException("a serializer whose records are not lines is not supported by skep");
      }
      return new DataByteArray(line, 0, line.length - 1);
    }
  }

  public static final class FromLine extends EvalFunc<Tuple> {
    private final StreamToPig deserializer;

    public FromLine(String... words) {
      deserializer = (StreamToPig) instance(words);
    }

    @Override
    public Tuple exec(Tuple input) throws IOException {
      byte[] line = ((DataByteArray) input.get(0)).get();
      return deserializer instanceof PigStreamingBase
          ? ((PigStreamingBase) deserializer).deserialize(line, 0, line.length)
          : deserializer.deserialize(line);
    }
  }
}
