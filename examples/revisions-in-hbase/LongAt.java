import java.io.IOException;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.pig.EvalFunc;
import org.apache.pig.backend.hadoop.hbase.HBaseBinaryConverter;
import org.apache.pig.data.DataByteArray;
import org.apache.pig.data.Tuple;

/** The long that starts at an offset in a bytearray; null if that is too short. */
public final class LongAt extends EvalFunc<Long> {
  private final HBaseBinaryConverter converter = new HBaseBinaryConverter();
  private final int offset;

  public LongAt(String offset) {
    this.offset = Integer.parseInt(offset);
  }

  @Override
  public Long exec(Tuple arguments) throws IOException {
    DataByteArray cell = (DataByteArray) arguments.get(0);
    if (cell == null || cell.size() < offset + Long.BYTES) {
      return null;
    }
    return Bytes.toLong(converter.toBytes(cell), offset);
  }
}
