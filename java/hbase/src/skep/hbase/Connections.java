package skep.hbase;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.zookeeper.ZKConfig;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.zookeeper.client.ConnectStringParser;
import skep.Input;

/** One connection for each set of settings, which lives as long as the JVM. */
final class Connections {
  private static final int CONNECT_MILLIS = 3000;
  private static final Map<Map<String, String>, Connection> OPEN = new HashMap<>();

  private Connections() {}

  /** The request holds settings, which override those of the files on the class path. */
  static synchronized Connection open(Input request) throws IOException, Refusal {
    Map<String, String> settings = new TreeMap<>();
    while (request.hasMore()) {
      settings.put(request.readString(), request.readString());
    }
    Connection connection = OPEN.get(settings);
    if (connection == null || connection.isClosed() || connection.isAborted()) {
      Configuration configuration = HBaseConfiguration.create();
      settings.forEach(configuration::set);
      // With HBase's defaults, a server that is down takes many minutes to report.
      lowerDefault(configuration, "hbase.client.retries.number", 6);
      lowerDefault(configuration, "zookeeper.recovery.retry", 1);
      logIn(configuration);
      if (configuration.get("hbase.client.registry.impl", "ZK").contains("ZK")) {
        checkQuorum(configuration);
      }
      connection = ConnectionFactory.createConnection(configuration);
      OPEN.put(settings, connection);
    }
    return connection;
  }

  private static void lowerDefault(Configuration configuration, String name, int value) {
    String[] sources = configuration.getPropertySources(name);
    if (sources == null || sources[sources.length - 1].endsWith("-default.xml")) {
      configuration.setInt(name, value);
    }
  }

  private static void logIn(Configuration configuration) throws IOException, Refusal {
    if (!"kerberos".equalsIgnoreCase(configuration.get("hbase.security.authentication"))) {
      return;
    }
    if (!UserGroupInformation.isSecurityEnabled()) {
      configuration.set("hadoop.security.authentication", "kerberos");
      UserGroupInformation.setConfiguration(configuration);
      UserGroupInformation.loginUserFromSubject(null);
    }
    if (!UserGroupInformation.getLoginUser().hasKerberosCredentials()) {
      throw new Refusal("it asks for Kerberos, and there is no valid ticket: run kinit");
    }
  }

  /** ZooKeeper's client tries again and again, and then does not say which address it tried. */
  private static void checkQuorum(Configuration configuration) throws Refusal {
    String quorum = ZKConfig.getZKQuorumServersString(configuration);
    String cause = "it has no servers";
    for (InetSocketAddress server : new ConnectStringParser(quorum).getServerAddresses()) {
      try (Socket socket = new Socket()) {
        socket.connect(
            new InetSocketAddress(server.getHostString(), server.getPort()), CONNECT_MILLIS);
        return;
      } catch (IOException unreachable) {
        cause = Refusal.summary(unreachable);
      }
    }
    throw new Refusal(
        "cannot reach ZooKeeper at "
            + quorum
            + " ("
            + cause
            + "); set hbase.zookeeper.quorum, or HBASE_CONF_DIR to the folder of hbase-site.xml");
  }
}
