<?xml version="1.0" encoding="UTF-8"?>
<mutations partial="false">
{% for (mutant, verdict) in mutants -%}
<mutation detected="{{ verdict.status.is_kill() }}" status="{{ Self::status(verdict) }}" numberOfTestsRun="0">
  <sourceFile>{{ file_name }}</sourceFile>
  <mutatedClass>{{ mutant.class }}</mutatedClass>
  <mutatedMethod>{{ mutant.method }}</mutatedMethod>
  <methodDescription>{{ mutant.descriptor }}</methodDescription>
  <lineNumber>{{ mutant.line }}</lineNumber>
  <mutator>{{ Self::mutator(mutant) }}</mutator>
  <indexes>{% for index in mutant.indexes %}<index>{{ index }}</index>{% endfor %}</indexes>
  <blocks></blocks>
  <killingTest>{{ Self::killing_test(verdict) }}</killingTest>
  <description>{{ mutant.description }}</description>
</mutation>
{% endfor -%}
</mutations>
