package skep;

/** Serves one channel. Whatever it throws fails the statement. */
public interface Handler {
  void handle(int operation, Input request, Output reply) throws Exception;
}
