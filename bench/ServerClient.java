import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;

/** Times a HiveServer2 through Hive's JDBC driver, for server.py: URL PASSWORD JOB ARGUMENT... */
public class ServerClient {
    private static String url;
    private static String password;

    public static void main(String[] arguments) throws Exception {
        Class.forName("org.apache.hive.jdbc.HiveDriver");
        url = arguments[0];
        password = arguments[1];
        switch (arguments[2]) {
            case "run" -> run(Arrays.copyOfRange(arguments, 3, arguments.length));
            case "time" -> time(arguments[3], Integer.parseInt(arguments[4]));
            default -> crowd(Integer.parseInt(arguments[3]), Integer.parseInt(arguments[4]));
        }
    }

    private static Connection connect() throws SQLException {
        return DriverManager.getConnection(url, "bench", password);
    }

    private static void run(String[] statements) throws SQLException {
        try (Connection connection = connect()) {
            for (String text : statements) {
                execute(connection, text);
            }
        }
    }

    /** Reads every value, and gives the number of rows. */
    private static long execute(Connection connection, String text) throws SQLException {
        long count = 0;
        try (Statement statement = connection.createStatement()) {
            statement.setFetchSize(10_000);
            if (statement.execute(text)) {
                ResultSet rows = statement.getResultSet();
                int columns = rows.getMetaData().getColumnCount();
                for (; rows.next(); count++) {
                    for (int column = 1; column <= columns; column++) {
                        rows.getObject(column);
                    }
                }
            }
        }
        return count;
    }

    /** Prints the rows and the median milliseconds of the later half of the runs. */
    private static void time(String query, int runs) throws SQLException {
        try (Connection connection = connect()) {
            double[] times = new double[runs];
            long rows = 0;
            for (int run = 0; run < runs; run++) {
                long start = System.nanoTime();
                rows = execute(connection, query);
                times[run] = (System.nanoTime() - start) / 1e6;
            }
            Arrays.sort(times, runs / 2, runs);
            System.out.printf("%d %.2f%n", rows, times[runs * 3 / 4]);
        }
    }

    /** Each client opens one session after another. Prints the sessions that ended well, and those that did not. */
    private static void crowd(int clients, int seconds) throws InterruptedException {
        long end = System.nanoTime() + seconds * 1_000_000_000L;
        AtomicLong sessions = new AtomicLong();
        AtomicLong errors = new AtomicLong();
        Thread[] threads = new Thread[clients];
        for (int client = 0; client < clients; client++) {
            threads[client] = new Thread(() -> {
                while (System.nanoTime() < end) {
                    try {
                        visit();
                        sessions.incrementAndGet();
                    } catch (SQLException error) {
                        System.err.println(error);
                        errors.incrementAndGet();
                    }
                }
            });
            threads[client].start();
        }
        for (Thread thread : threads) {
            thread.join();
        }
        System.out.printf("%d %d%n", sessions.get(), errors.get());
    }

    private static void visit() throws SQLException {
        try (Connection connection = connect()) {
            connection.getMetaData().getColumns(null, "default", "%", "%").close();
            execute(connection, "CREATE TEMPORARY TABLE own AS SELECT * FROM bench_small");
            execute(connection, "SELECT * FROM bench_rows LIMIT 2000");
            for (int query = 0; query < 20; query++) {
                if (execute(connection, "SELECT id % 10, sum(price) FROM own GROUP BY id % 10") != 10) {
                    throw new SQLException("a query gave the wrong number of rows");
                }
            }
        }
    }
}
