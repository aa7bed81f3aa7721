package skep.pig;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.DataReaderWriter;
import org.apache.pig.data.DefaultAbstractBag;
import org.apache.pig.data.Tuple;

/** A bag that may be larger than the heap. Its blocks lie in a file that has no name, and so is gone after any exit. */
@SuppressWarnings("serial")
final class FileBag extends DefaultAbstractBag {
  private final transient RandomAccessFile file;
  private final transient List<Long> ends = new ArrayList<>();

  FileBag() throws IOException {
    File named = File.createTempFile("skep-bag", null);
    file = new RandomAccessFile(named, "rw");
    java.nio.file.Files.delete(named.toPath());
    mContents = new ArrayList<>();
  }

  void append(DataBag block) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    DataReaderWriter.writeDatum(new DataOutputStream(bytes), block);
    file.write(bytes.toByteArray());
    ends.add(file.getFilePointer());
    mSize += block.size();
  }

  int blocks() {
    return ends.size();
  }

  synchronized DataBag block(int number) throws IOException {
    long start = number == 0 ? 0 : ends.get(number - 1);
    byte[] bytes = new byte[(int) (ends.get(number) - start)];
    file.seek(start);
    file.readFully(bytes);
    return (DataBag) DataReaderWriter.readDatum(new DataInputStream(new ByteArrayInputStream(bytes)));
  }

  void close() throws IOException {
    file.close();
  }

  /** The blocks, and then what user code has added. */
  @Override
  public Iterator<Tuple> iterator() {
    return new Iterator<Tuple>() {
      private Iterator<Tuple> tuples = Collections.emptyIterator();
      private int next;

      @Override
      public boolean hasNext() {
        try {
          for (; !tuples.hasNext() && next <= blocks(); next++) {
            tuples = next < blocks() ? block(next).iterator() : mContents.iterator();
          }
        } catch (IOException unreadable) {
          throw new UncheckedIOException(unreadable);
        }
        return tuples.hasNext();
      }

      @Override
      public Tuple next() {
        hasNext();
        return tuples.next();
      }
    };
  }

  @Override
  public void clear() {
    super.clear();
    ends.clear();
  }

  @Override
  public boolean isSorted() {
    return false;
  }

  @Override
  public boolean isDistinct() {
    return false;
  }

  @Override
  public long spill() {
    return 0;
  }
}
