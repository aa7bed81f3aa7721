import java.text.ParsePosition;
import java.text.SimpleDateFormat;
import java.util.Date;
import org.apache.hadoop.hive.ql.exec.UDF;

/** Milliseconds since 1970 of a time such as 2024-06-16T08:00:00Z, read in the JVM's zone; -1 for other text. */
public final class EpochMillis extends UDF {
  private final SimpleDateFormat format = new SimpleDateFormat("yyyy-MM-dd'T'HH:mm:ss'Z'");

  public long evaluate(String time) {
    Date parsed = format.parse(time, new ParsePosition(0));
    return parsed == null ? -1 : parsed.getTime();
  }
}
