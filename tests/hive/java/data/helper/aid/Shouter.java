package aid;

public final class Shouter {
  public static String shout(String text) {
    return text.toUpperCase() + "!";
  }
}
