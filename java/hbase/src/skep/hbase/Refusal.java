package skep.hbase;

import org.apache.hadoop.hbase.client.RetriesExhaustedWithDetailsException;

/** A failure in a line or two, in place of the pages that HBase's client writes. */
final class Refusal extends Exception {
  private static final long serialVersionUID = 1;
  private static final int MOST_CAUSES = 20;
  private static final int LONGEST_MESSAGE = 400;

  Refusal(String message) {
    super(message, null, false, false);
  }

  @Override
  public String toString() {
    return getMessage();
  }

  /** The first line of the innermost cause. */
  static String summary(Throwable thrown) {
    Throwable cause = thrown;
    for (int depth = 0; depth < MOST_CAUSES && inner(cause) != null; depth++) {
      cause = inner(cause);
    }
    String line = String.valueOf(cause.getMessage()).split("\n", 2)[0];
    // An exception from a server has the name of its class in its message too.
    line = line.replace(cause.getClass().getName() + ": ", "");
    return cause.getClass().getSimpleName()
        + ": "
        + line.substring(0, Math.min(line.length(), LONGEST_MESSAGE));
  }

  private static Throwable inner(Throwable thrown) {
    if (thrown instanceof RetriesExhaustedWithDetailsException) {
      RetriesExhaustedWithDetailsException batch = (RetriesExhaustedWithDetailsException) thrown;
      return batch.getNumExceptions() > 0 ? batch.getCause(0) : null;
    }
    Throwable cause = thrown.getCause();
    boolean saysMore =
        cause != null
            && cause.getMessage() != null
            && !cause.getClass().getName().endsWith("RemoteWithExtrasException");
    return saysMore ? cause : null;
  }
}
