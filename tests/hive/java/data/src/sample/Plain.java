package sample;

import java.io.BufferedReader;
import java.io.FileReader;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.hadoop.hive.ql.exec.Description;
import org.apache.hadoop.hive.ql.exec.UDF;
import org.apache.hadoop.hive.ql.udf.UDFType;
import org.apache.hadoop.io.Text;

/** Functions of the oldest kind. */
public final class Plain {
  @Description(name = "twice", value = "_FUNC_(x) - x and x again", extended = "Works on numbers and text.")
  public static class Twice extends UDF {
    public int evaluate(int number) {
      return number * 2;
    }

    public Double evaluate(Double number) {
      return number == null ? null : number * 2;
    }

    public Text evaluate(Text text) {
      return text == null ? null : new Text(text + "" + text);
    }
  }

  public static class Pieces extends UDF {
    public List<String> evaluate(String... words) {
      return Arrays.asList(words);
    }
  }

  /** Tells which overload Hive's rules pick. */
  public static class Overloads extends UDF {
    public String evaluate(Long number) {
      return "long " + number;
    }

    public String evaluate(String text) {
      return "string [" + text + "]";
    }

    public Map<String, List<Integer>> evaluate(String key, List<Integer> numbers) {
      return java.util.Collections.singletonMap(key, numbers);
    }
  }

  @UDFType(deterministic = false, stateful = true)
  public static class Counter extends UDF {
    private int count;

    public int evaluate() {
      return ++count;
    }
  }

  /** Numbers the rows of each run of equal keys. */
  public static class Rank extends UDF {
    private String last;
    private int count;

    public int evaluate(String key) {
      count = key.equals(last) ? count + 1 : 1;
      last = key;
      return count;
    }
  }

  /** Uses the libraries that Hive supplies. */
  public static class Libraries extends UDF {
    public String evaluate(String date) {
      org.apache.commons.logging.LogFactory.getLog(Libraries.class).info("parsing");
      org.slf4j.LoggerFactory.getLogger(Libraries.class).info("parsing");
      org.apache.log4j.Logger.getLogger(Libraries.class).info("parsing");
      return com.google.common.base.Joiner.on('/')
          .join(org.joda.time.LocalDate.parse(date).getDayOfWeek(), org.apache.commons.lang.StringUtils.reverse(date));
    }
  }

  /** Finds a class of a second jar from another thread. */
  public static class Shout extends UDF {
    public String evaluate(String text) throws Exception {
      return CompletableFuture.supplyAsync(() -> aid.Shouter.shout(text)).get();
    }
  }

  public static class Lookup extends UDF {
    private final Map<String, Integer> codes = new HashMap<>();

    public Integer evaluate(String file, String key) throws IOException {
      if (codes.isEmpty()) {
        try (BufferedReader lines = new BufferedReader(new FileReader(file))) {
          lines.lines().map(line -> line.split("\t")).forEach(pair -> codes.put(pair[0], Integer.valueOf(pair[1])));
        }
      }
      return codes.get(key);
    }
  }

  public static class Misbehave extends UDF {
    public int evaluate(String how, int number) throws Exception {
      if (number < 2) {
        return number;
      }
      String process = java.lang.management.ManagementFactory.getRuntimeMXBean().getName().split("@")[0];
      switch (how) {
        case "print":
          System.out.println("noise " + number);
          return number;
        case "exit":
          System.exit(7);
          return number;
        case "kill":
          return new ProcessBuilder("sh", "-c", "kill -9 " + process + "; sleep 1").start().waitFor();
        case "hang":
          System.out.println(process);
          Thread.sleep(Long.MAX_VALUE);
          return number;
        case "hoard":
          List<byte[]> hoard = new java.util.ArrayList<>();
          while (true) {
            hoard.add(new byte[1 << 20]);
          }
        default:
          throw new IllegalStateException("cannot take " + number);
      }
    }
  }
}
