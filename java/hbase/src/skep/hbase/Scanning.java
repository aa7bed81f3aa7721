package skep.hbase;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.filter.BinaryComparator;
import org.apache.hadoop.hbase.filter.ColumnPrefixFilter;
import org.apache.hadoop.hbase.filter.CompareFilter.CompareOp;
import org.apache.hadoop.hbase.filter.FamilyFilter;
import org.apache.hadoop.hbase.filter.Filter;
import org.apache.hadoop.hbase.filter.FilterList;
import org.apache.hadoop.hbase.filter.FirstKeyOnlyFilter;
import org.apache.hadoop.hbase.filter.KeyOnlyFilter;
import org.apache.hadoop.hbase.filter.QualifierFilter;
import org.apache.hadoop.hbase.filter.RegexStringComparator;
import org.apache.hadoop.hbase.filter.RowFilter;
import skep.Input;
import skep.Output;

/** A scan of some ranges of keys, one after the other. */
final class Scanning {
  private static final int BATCH_ROWS = 8192;
  private static final int BATCH_BYTES = 1 << 20;

  private final Table table;
  private final Scan scan = new Scan();
  private final Input ranges;
  private long rowsLeft;
  private ResultScanner scanner;
  private ByteBuffer rows = ByteBuffer.allocate(2 * BATCH_BYTES);

  Scanning(Table table, Input request) throws IOException {
    this.table = table;
    ranges = request.readPart();
    List<Filter> filters = new ArrayList<>();
    chooseColumns(request.readPart(), filters);
    if (request.readBoolean()) {
      filters.add(0, new RowFilter(CompareOp.EQUAL, new RegexStringComparator(request.readString())));
    }
    if (!filters.isEmpty()) {
      scan.setFilter(new FilterList(filters));
    }
    scan.setTimeRange(request.readLong(), request.readLong());
    rowsLeft = request.readLong();
    scan.setMaxResultsPerColumnFamily(request.readInt());
    scan.setCaching((int) Math.min(request.readInt(), rowsLeft));
    scan.setCacheBlocks(request.readBoolean());
  }

  /** Each is a family, a qualifier, and whether that is a prefix. With none, it scans the keys. */
  private void chooseColumns(Input columns, List<Filter> filters) {
    if (!columns.hasMore()) {
      filters.add(new FirstKeyOnlyFilter());
      filters.add(new KeyOnlyFilter());
      return;
    }
    List<byte[]> wholeFamilies = new ArrayList<>();
    FilterList any = new FilterList(FilterList.Operator.MUST_PASS_ONE);
    boolean needsFilter = false;
    while (columns.hasMore()) {
      byte[] family = columns.readBytes();
      byte[] qualifier = columns.readBytes();
      boolean isPrefix = columns.readBoolean();
      if (isPrefix) {
        wholeFamilies.add(family);
        needsFilter |= qualifier.length > 0;
      } else {
        scan.addColumn(family, qualifier);
      }
      any.addFilter(
          new FilterList(
              new FamilyFilter(CompareOp.EQUAL, new BinaryComparator(family)),
              isPrefix
                  ? new ColumnPrefixFilter(qualifier)
                  : new QualifierFilter(CompareOp.EQUAL, new BinaryComparator(qualifier))));
    }
    // Last, since a column would undo its family.
    wholeFamilies.forEach(scan::addFamily);
    if (needsFilter) {
      filters.add(any);
    }
  }

  /** Some rows as one run of bytes, which is empty at the end. */
  void next(Output reply) throws IOException {
    rows.clear();
    for (int count = 0; count < BATCH_ROWS && rows.position() < BATCH_BYTES; count++) {
      Result row = nextRow();
      if (row == null) {
        break;
      }
      write(row.rawCells());
    }
    reply.writeBytes(rows.array(), rows.position());
  }

  private Result nextRow() throws IOException {
    while (true) {
      if (scanner != null) {
        Result row = rowsLeft > 0 ? scanner.next() : null;
        if (row != null) {
          rowsLeft--;
          return row;
        }
        scanner.close();
        scanner = null;
      }
      if (!ranges.hasMore()) {
        return null;
      }
      byte[] start = ranges.readBytes();
      scanner = table.getScanner(new Scan(scan).setStartRow(start).setStopRow(ranges.readBytes()));
    }
  }

  /** The key and the number of cells; then the family, qualifier, value and time of each. */
  private void write(Cell[] cells) {
    write(cells[0].getRowArray(), cells[0].getRowOffset(), cells[0].getRowLength());
    rows.putInt(cells.length);
    for (Cell cell : cells) {
      write(cell.getFamilyArray(), cell.getFamilyOffset(), cell.getFamilyLength());
      write(cell.getQualifierArray(), cell.getQualifierOffset(), cell.getQualifierLength());
      write(cell.getValueArray(), cell.getValueOffset(), cell.getValueLength());
      rows.putLong(cell.getTimestamp());
    }
  }

  /** Leaves room for a number after it. */
  private void write(byte[] bytes, int offset, int length) {
    int needed = Math.addExact(rows.position() + Integer.BYTES + Long.BYTES, length);
    if (needed > rows.capacity()) {
      ByteBuffer larger = ByteBuffer.allocate(Math.max(needed, rows.capacity() * 2));
      rows = larger.put(rows.array(), 0, rows.position());
    }
    rows.putInt(length).put(bytes, offset, length);
  }
}
