import java.util.Locale;
import org.apache.hadoop.hive.ql.exec.UDF;

/** The first part of a URL's path, in capitals. */
public final class Section extends UDF {
  public String evaluate(String url) {
    if (url == null) {
      return null;
    }
    int start = url.indexOf('/', "https://".length()) + 1;
    return url.substring(start, url.indexOf('/', start)).toUpperCase(Locale.ROOT);
  }
}
