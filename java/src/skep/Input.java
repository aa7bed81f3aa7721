package skep;

import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/** Reads a frame, or a part of one. Numbers are big-endian, and bytes follow their count. */
public final class Input {
  private final ByteBuffer buffer;

  private Input(ByteBuffer buffer) {
    this.buffer = buffer;
  }

  /** The next frame, or null where the channel is closed. */
  static Input receive(InputStream pipe) throws IOException {
    DataInputStream data = new DataInputStream(pipe);
    try {
      byte[] frame = new byte[data.readInt()];
      data.readFully(frame);
      return new Input(ByteBuffer.wrap(frame));
    } catch (EOFException closed) {
      return null;
    }
  }

  public boolean hasMore() {
    return buffer.hasRemaining();
  }

  public byte readByte() {
    return buffer.get();
  }

  public boolean readBoolean() {
    return buffer.get() != 0;
  }

  public int readInt() {
    return buffer.getInt();
  }

  public long readLong() {
    return buffer.getLong();
  }

  public float readFloat() {
    return buffer.getFloat();
  }

  public double readDouble() {
    return buffer.getDouble();
  }

  public byte[] readBytes() {
    byte[] bytes = new byte[readInt()];
    buffer.get(bytes);
    return bytes;
  }

  public String readString() {
    return new String(readBytes(), StandardCharsets.UTF_8);
  }

  /** The next counted run of bytes, to be read at its own pace. */
  public Input readPart() {
    int length = readInt();
    ByteBuffer part = buffer.slice();
    part.limit(length);
    buffer.position(buffer.position() + length);
    return new Input(part);
  }
}
