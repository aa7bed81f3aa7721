import java.util.Locale;
import org.apache.hadoop.hive.ql.exec.UDF;
import org.apache.hadoop.io.Text;
import org.joda.time.format.DateTimeFormat;

/** The name of the weekday of a date such as 06/16/2024. Hive supplies Joda-Time. */
public final class DayName extends UDF {
  public Text evaluate(Text date) {
    if (date == null) {
      return null;
    }
    return new Text(
        DateTimeFormat.forPattern("MM/dd/yyyy").parseLocalDate(date.toString()).toString("EEEE", Locale.ENGLISH));
  }
}
