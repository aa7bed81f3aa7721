package skep;

import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.List;

/** What a user's code threw, with the arguments that it was given. */
public final class Failure extends RuntimeException {
  private static final long serialVersionUID = 1;
  private static final int MOST_FRAMES = 12;
  private static final int LONGEST_ARGUMENTS = 1000;
  private static final String[] CALLERS = {
    "skep.", "sun.reflect.", "jdk.internal.reflect.", "java.lang.reflect.", "java.lang.Thread"
  };

  public Failure(String arguments, Throwable cause) {
    super(
        arguments.length() > LONGEST_ARGUMENTS
            ? arguments.substring(0, LONGEST_ARGUMENTS) + "..."
            : arguments,
        cause);
  }

  /** The exception and its causes, without the wrappers and frames that only carried the call. */
  static String describe(Throwable thrown) {
    List<Throwable> chain = new ArrayList<>();
    for (Throwable link = thrown; link != null && !chain.contains(link); link = link.getCause()) {
      chain.add(link);
    }
    int first = 0;
    while (first < chain.size() - 1 && isWrapper(chain.get(first))) {
      first++;
    }
    StringBuilder text = new StringBuilder();
    for (Throwable link : chain.subList(first, chain.size())) {
      text.append(text.length() == 0 ? "" : "\nCaused by: ").append(link);
      appendFrames(link.getStackTrace(), text);
    }
    if (thrown instanceof Failure) {
      text.append("\nThe arguments were: ").append(thrown.getMessage());
    }
    return text.toString();
  }

  private static boolean isWrapper(Throwable link) {
    StackTraceElement[] frames = link.getStackTrace();
    return link instanceof Failure
        || link instanceof InvocationTargetException
        || frames.length > 0 && frames[0].getMethodName().equals("invoke") && isFramework(frames[0]);
  }

  private static boolean isFramework(StackTraceElement frame) {
    return frame.getClassName().startsWith("org.apache.hadoop.hive.ql.exec.");
  }

  private static void appendFrames(StackTraceElement[] frames, StringBuilder text) {
    for (int index = 0; index < Math.min(frames.length, MOST_FRAMES); index++) {
      for (String caller : CALLERS) {
        if (frames[index].getClassName().startsWith(caller)) {
          return;
        }
      }
      text.append("\n\tat ").append(frames[index]);
    }
  }
}
