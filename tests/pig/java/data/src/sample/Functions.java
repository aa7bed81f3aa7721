package sample;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.*;
import org.apache.pig.*;
import org.apache.pig.builtin.*;
import org.apache.pig.data.*;
import org.apache.pig.impl.logicalLayer.FrontendException;
import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.apache.pig.impl.util.UDFContext;

public class Functions {
  static final TupleFactory TUPLES = TupleFactory.getInstance();

  /** Shows the Java class of each argument. */
  public static class Kinds extends EvalFunc<String> {
    public String exec(Tuple input) throws IOException {
      List<String> kinds = new ArrayList<>();
      for (Object value : input.getAll()) {
        kinds.add(DataType.findTypeName(value));
      }
      return String.join("/", kinds);
    }
  }

  public static class Above extends FilterFunc {
    private final double limit;

    public Above(String limit) {
      this.limit = Double.parseDouble(limit);
    }

    public Boolean exec(Tuple input) throws IOException {
      return input.get(0) == null ? null : (Double) input.get(0) > limit;
    }
  }

  /** Stands for one of two classes, by the type of its argument. */
  public static class Twice extends EvalFunc<Long> {
    public Long exec(Tuple input) throws IOException {
      return input.get(0) == null ? null : 2 * (Long) input.get(0);
    }

    public List<FuncSpec> getArgToFuncMapping() throws FrontendException {
      return Arrays.asList(
          new FuncSpec(Twice.class.getName(), new Schema(new Schema.FieldSchema(null, DataType.LONG))),
          new FuncSpec(TwiceText.class.getName(), new Schema(new Schema.FieldSchema(null, DataType.CHARARRAY))));
    }
  }

  public static class TwiceText extends EvalFunc<String> {
    public String exec(Tuple input) throws IOException {
      return input.get(0) + "" + input.get(0);
    }
  }

  /** Fills the same tuple for every row, and counts the rows. */
  @OutputSchema("counted:(number:int, letters:{(letter:chararray)})")
  public static class Letters extends EvalFunc<Tuple> {
    private final Tuple result = TUPLES.newTuple(2);
    private int rows;

    public Tuple exec(Tuple input) throws IOException {
      DataBag letters = BagFactory.getInstance().newDefaultBag();
      for (char letter : String.valueOf(input.get(0)).toCharArray()) {
        letters.add(TUPLES.newTuple((Object) ("" + letter)));
      }
      result.set(0, ++rows);
      result.set(1, letters);
      return result;
    }
  }

  /** Hands the names of its arguments from the planner to the tasks. */
  public static class Named extends EvalFunc<Map<String, Object>> {
    private String signature;

    public void setUDFContextSignature(String signature) {
      this.signature = signature;
    }

    private Properties kept() {
      return UDFContext.getUDFContext().getUDFProperties(getClass(), new String[] {signature});
    }

    public Schema outputSchema(Schema input) {
      kept().setProperty("first", input.getFields().get(0).alias);
      return new Schema(new Schema.FieldSchema("named", DataType.MAP));
    }

    public Map<String, Object> exec(Tuple input) throws IOException {
      Map<String, Object> map = new HashMap<>();
      map.put(kept().getProperty("first"), input.get(0));
      map.put(getInputSchema().getField(1).alias, UDFContext.getUDFContext().getJobConf().get("sample.word"));
      return map;
    }
  }

  public static class Land extends EvalFunc<String> {
    public List<String> getCacheFiles() {
      return Arrays.asList("data/lands.tsv#lands");
    }

    public String exec(Tuple input) throws IOException {
      // Pig's local mode makes no links for cache files.
      String file = Files.exists(Paths.get("lands")) ? "lands" : "data/lands.tsv";
      return Files.lines(Paths.get(file)).filter(line -> line.startsWith(input.getAll().get(0) + "\t")).findFirst().orElse(null);
    }
  }

  /** Has only the three stages of an algebraic function. */
  public static class Total extends AlgebraicEvalFunc<Long> {
    public String getInitial() {
      return First.class.getName();
    }

    public String getIntermed() {
      return First.class.getName();
    }

    public String getFinal() {
      return Last.class.getName();
    }
  }

  public static class First extends EvalFunc<Tuple> {
    public Tuple exec(Tuple input) throws IOException {
      return TUPLES.newTuple(new Last().exec(input));
    }
  }

  public static class Last extends EvalFunc<Long> {
    public Long exec(Tuple input) throws IOException {
      long total = 0;
      for (Tuple part : (DataBag) input.get(0)) {
        total += part.get(0) == null ? 0 : ((Number) part.get(0)).longValue();
      }
      return total;
    }
  }

  public static class Joined extends AccumulatorEvalFunc<String> {
    private String text = "";

    public void accumulate(Tuple input) throws IOException {
      for (Tuple tuple : (DataBag) input.get(0)) {
        text += tuple.toDelimitedString(":") + ";";
      }
    }

    public String getValue() {
      return text;
    }

    public void cleanup() {
      text = "";
    }
  }

  /** Counts tuples, and refuses a bag that comes whole. */
  public static class Counted extends EvalFunc<Long> implements Accumulator<Long> {
    private long count;

    public Long exec(Tuple input) throws IOException {
      throw new IOException("the bag came whole");
    }

    public void accumulate(Tuple input) throws IOException {
      count += ((DataBag) input.get(0)).size();
    }

    public Long getValue() {
      return count;
    }

    public void cleanup() {
      count = 0;
    }
  }
}
