{% import "figures.jinja" as figures %}
<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="ninefold">
{% for comparison in against %}
  <testsuite name="against the {{ comparison.role }}" tests="{{ comparison.findings|length + 1 }}" failures="{{ comparison.findings|selectattr("why")|list|length + (1 if comparison.problems else 0) }}" errors="0">
    <testcase classname="ninefold.{{ comparison.role }}" name="complete">
      {% if comparison.problems %}
      <failure type="incomplete" message="{{ comparison.problems|join(" ") }}"/>
      {% endif %}
    </testcase>
    {% for finding in comparison.findings %}
    <testcase classname="ninefold.{{ comparison.role }}" name="{{ finding.measure }}{{ " in " ~ finding.slice if finding.slice }}">
      {% if finding.why %}
      <failure type="{{ finding.verdict }}" message="From {{ figures.value(finding, finding.base) }} to {{ figures.value(finding, finding.candidate) }}: {{ finding.why }}"/>
      {% endif %}
    </testcase>
    {% endfor %}
    <system-out>
      {% for change in comparison.broke[:1000] %}
      {{ figures.place(change) }}: {{ figures.change(change) }}
      {% endfor %}
    </system-out>
  </testsuite>
{% endfor %}
</testsuites>
