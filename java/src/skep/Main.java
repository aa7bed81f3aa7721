package skep;

import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;

/**
 * The sidecar. Each line on standard input names a pair of pipes and the handler that serves them
 * on a thread of its own. Standard input closes when skep ends, however it ends.
 */
public final class Main {
  private static final int DONE = 0;
  private static final int FAILED = 1;

  private Main() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    BufferedReader orders =
        new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    System.setIn(new ByteArrayInputStream(new byte[0]));
    for (String order = orders.readLine(); order != null; order = orders.readLine()) {
      String[] words = order.split(" ", 2);
      new Thread(() -> serve(words[0], words[1]), "skep-channel").start();
    }
    // Nothing that user code started, be it a program, a thread or a shutdown hook, may outlive
    // skep, which made this process the leader of a group.
    try {
      new ProcessBuilder("sh", "-c", "kill -s KILL -- -$PPID").start().waitFor();
    } finally {
      Runtime.getRuntime().halt(0);
    }
  }

  private static void serve(String handlerClass, String pipes) {
    // skep waits for the second of these, so the order matters.
    try (FileOutputStream replies = new FileOutputStream(pipes + ".out");
        FileInputStream requests = new FileInputStream(pipes + ".in")) {
      Handler handler = null;
      Output reply = new Output();
      for (Input request = Input.receive(requests); request != null; request = Input.receive(requests)) {
        reply.restart(DONE);
        try {
          if (handler == null) {
            handler = (Handler) Class.forName(handlerClass).getDeclaredConstructor().newInstance();
          }
          handler.handle(request.readByte(), request, reply);
        } catch (Throwable thrown) {
          reply.restart(FAILED);
          reply.writeString(Failure.describe(thrown));
        }
        reply.send(replies);
      }
    } catch (IOException gone) {
      // skep has closed the channel, and wants no reply.
    }
  }
}
