<workflow-app xmlns="uri:oozie:workflow:0.5" name="takings">
  <start to="sum"/>
  <action name="sum">
    <hive xmlns="uri:oozie:hive-action:0.5">
      <script>../etl/takings.hql</script>
      <param>day=2024-03-01</param>
    </hive>
    <ok to="end"/>
    <error to="end"/>
  </action>
  <end name="end"/>
</workflow-app>
