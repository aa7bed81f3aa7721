package skep;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/** Builds a frame, or a part of one, in the form that {@link Input} reads. */
public final class Output {
  private ByteBuffer buffer = ByteBuffer.allocate(256);

  void restart(int status) {
    buffer.clear();
    writeInt(0);
    writeByte(status);
  }

  void send(OutputStream pipe) throws IOException {
    buffer.putInt(0, buffer.position() - Integer.BYTES);
    pipe.write(buffer.array(), 0, buffer.position());
  }

  private ByteBuffer room(int count) {
    if (buffer.remaining() < count) {
      int needed = Math.addExact(buffer.position(), count);
      ByteBuffer larger = ByteBuffer.allocate(Math.max(needed, buffer.capacity() * 2));
      buffer = larger.put(buffer.array(), 0, buffer.position());
    }
    return buffer;
  }

  public void writeByte(int value) {
    room(1).put((byte) value);
  }

  public void writeBoolean(boolean value) {
    writeByte(value ? 1 : 0);
  }

  public void writeInt(int value) {
    room(Integer.BYTES).putInt(value);
  }

  public void writeLong(long value) {
    room(Long.BYTES).putLong(value);
  }

  public void writeFloat(float value) {
    room(Float.BYTES).putFloat(value);
  }

  public void writeDouble(double value) {
    room(Double.BYTES).putDouble(value);
  }

  public void writeBytes(byte[] bytes, int length) {
    writeInt(length);
    room(length).put(bytes, 0, length);
  }

  public void writeString(String text) {
    byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
    writeBytes(bytes, bytes.length);
  }

  /** Moves all that {@code part} holds here, as one counted run of bytes. */
  public void writePart(Output part) {
    writeBytes(part.buffer.array(), part.buffer.position());
    part.buffer.clear();
  }
}
