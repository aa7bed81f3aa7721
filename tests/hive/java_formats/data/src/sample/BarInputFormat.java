package sample;

import java.io.IOException;
import org.apache.hadoop.io.*;
import org.apache.hadoop.mapred.*;

/** Records that end in a vertical bar. */
public class BarInputFormat extends FileInputFormat<LongWritable, Text> {
  @Override
  public RecordReader<LongWritable, Text> getRecordReader(InputSplit split, JobConf job, Reporter reporter)
      throws IOException {
    return new LineRecordReader(job, (FileSplit) split, new byte[] {'|'});
  }
}
