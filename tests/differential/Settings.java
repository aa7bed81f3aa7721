import java.util.Arrays;
import java.util.Comparator;
import java.util.Objects;
import org.apache.hadoop.hive.conf.HiveConf.ConfVars;

/**
 * Prints the name, type and default of each of Hive's settings, for crates/hive/src/settings/defaults.tsv:
 *
 * <pre>java -cp "$(skep classpath)" tests/differential/Settings.java</pre>
 */
public class Settings {
  public static void main(String[] arguments) {
    Arrays.stream(ConfVars.values())
        .sorted(Comparator.comparing((ConfVars setting) -> setting.varname))
        .map(setting -> String.join("\t", setting.varname, setting.typeString(), shown(setting)))
        .forEach(System.out::println);
  }

  private static String shown(ConfVars setting) {
    String value = Objects.toString(setting.getDefaultExpr(), "\\N");
    return value.contains("\n") ? "\\N" : value;
  }
}
