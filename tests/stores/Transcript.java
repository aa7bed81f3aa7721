import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Paths;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FsShell;
import org.apache.hadoop.util.ToolRunner;

/** Runs each line of a file as the arguments of `hadoop fs`, and prints what that prints and returns. */
public class Transcript {
  public static void main(String[] arguments) throws Exception {
    // The logger complains of the class path when it starts.
    org.slf4j.LoggerFactory.getLogger("");
    for (String line : Files.readAllLines(Paths.get(arguments[0]))) {
      ByteArrayOutputStream complaints = new ByteArrayOutputStream();
      System.setErr(new PrintStream(complaints));
      System.out.println("$ " + line);
      int status = ToolRunner.run(new Configuration(), new FsShell(), line.split(" "));
      // The text after a misuse is each program's own.
      System.out.println((status == 1 ? complaints : "") + "status " + (status & 255));
    }
  }
}
