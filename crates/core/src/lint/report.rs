use std::collections::HashMap;

use super::Severity;
use super::collector::{CollectedFindings, FindingCollector};
use super::context::find_value_at;
use super::finding_builder::FindingBuilder;
use super::rule_id::{RuleId, RuleSet};
use crate::jsonc::{Node, Span};

/// Collects findings, deriving each finding's pointer from its span.
pub struct FindingReporter<'a> {
    root: Option<&'a Node>,
    rule: RuleId,
    suppressed_by: RuleSet,
    /// Buffered until the next finding, because the rule may still attach a fix.
    latest: Option<FindingBuilder>,
    collector: FindingCollector<'a>,
    /// The rules that reported a warning or an error, keyed by the start offset of the value.
    reporting_rules: HashMap<usize, RuleSet>,
}

impl<'a> FindingReporter<'a> {
    pub fn new(root: Option<&'a Node>, collector: FindingCollector<'a>) -> Self {
        Self {
            root,
            rule: RuleId::Syntax,
            suppressed_by: RuleSet::EMPTY,
            latest: None,
            collector,
            reporting_rules: HashMap::new(),
        }
    }

    /// Returns a reporter without findings, in which those of this one still suppress others.
    pub fn fork<'b>(&self, collector: FindingCollector<'b>) -> FindingReporter<'b>
    where
        'a: 'b,
    {
        FindingReporter {
            reporting_rules: self.reporting_rules.clone(),
            ..FindingReporter::new(self.root, collector)
        }
    }

    pub fn select_rule(&mut self, rule: RuleId, suppressed_by: RuleSet) -> &mut Self {
        (self.rule, self.suppressed_by) = (rule, suppressed_by.with_rules(&[rule]));
        self
    }

    pub fn add_error(&mut self, span: &Span, message: impl Into<String>) -> &mut FindingBuilder {
        self.add_finding(Severity::Error, span, message)
    }

    pub fn add_warning(&mut self, span: &Span, message: impl Into<String>) -> &mut FindingBuilder {
        self.add_finding(Severity::Warning, span, message)
    }

    pub fn add_hint(&mut self, span: &Span, message: impl Into<String>) -> &mut FindingBuilder {
        self.add_finding(Severity::Hint, span, message)
    }

    pub fn add_finding(
        &mut self,
        severity: Severity,
        span: &Span,
        message: impl Into<String>,
    ) -> &mut FindingBuilder {
        let found = self.root.map(|root| find_value_at(root, span.start));
        if let Some((_, node)) = found.as_ref().filter(|_| severity != Severity::Hint) {
            self.mark_node_reported(node);
        }
        let pointer = found.map(|(pointer, _)| pointer).unwrap_or_default();
        let (rule, message, span) = (self.rule, message.into(), span.clone());
        self.flush_latest_finding();
        self.latest.insert(FindingBuilder { rule, severity, message, action: None, pointer, span, fix: None })
    }

    /// Whether the current rule, or a rule in its `suppressed_by`, reported `node`.
    pub fn is_suppressed(&self, node: &Node) -> bool {
        self.reporting_rules.get(&node.span.start).is_some_and(|rules| rules.intersects(self.suppressed_by))
    }

    /// Marks `node` as covered by a finding at another span, which suppresses cascading findings.
    pub fn mark_node_reported(&mut self, node: &Node) {
        self.reporting_rules.entry(node.span.start).or_default().insert(self.rule);
    }

    pub fn into_findings(mut self) -> CollectedFindings {
        self.flush_latest_finding();
        self.collector.findings
    }

    fn flush_latest_finding(&mut self) {
        if let Some(finding) = self.latest.take() {
            self.collector.add_finding(finding);
        }
    }
}
