//! What noraft leaves to its user: peers for a server that is tested alone, and a network for three.

use noraft::{
    Action, ClusterConfig, Log, LogEntries, LogEntry, LogIndex, LogPosition, Message, Node, NodeId, Term,
};

/// Three servers, whose messages are lost unless an operation delivers them.
struct Cluster {
    a: Node,
    b: Node,
    c: Node,
    /// What each server broadcast last.
    broadcasts: [Option<Message>; 3],
    /// All that the servers asked for during this step.
    actions: Vec<(NodeId, Action)>,
}

impl Cluster {
    fn new() -> Self {
        let mut cluster =
            Self { a: server(0), b: server(1), c: server(2), broadcasts: Default::default(), actions: Vec::new() };
        for id in 0..3 {
            cluster.collect(NodeId::new(id));
        }
        cluster
    }

    fn time_out(&mut self, node: NodeId) {
        self.node(node).handle_election_timeout();
        self.collect(node);
    }

    fn canvass(&mut self, candidate: NodeId, voter: NodeId) {
        self.converse(candidate, voter);
    }

    fn submit(&mut self, leader: NodeId) {
        self.node(leader).propose_command();
        self.collect(leader);
    }

    /// The first heartbeat brings the follower's log up to date, and the second its commit index.
    fn replicate(&mut self, leader: NodeId, follower: NodeId) {
        for _ in 0..2 {
            if self.node(leader).heartbeat() {
                self.collect(leader);
                self.converse(leader, follower);
            }
        }
    }

    fn crash(&mut self, node: NodeId) {
        restart(self.node(node));
        self.collect(node);
    }

    /// Delivers one server's last broadcast to another, then their replies to each other until there are none.
    fn converse(&mut self, mut from: NodeId, mut to: NodeId) {
        let mut next = self.broadcasts[from.get() as usize].clone();
        while let Some(message) = next {
            deliver(self.node(to), message);
            next = self.collect(to).filter(|(addressee, _)| *addressee == from).map(|(_, reply)| reply);
            (from, to) = (to, from);
        }
    }

    /// Takes a server's actions, and gives the message that it sends to one peer, if any.
    fn collect(&mut self, id: NodeId) -> Option<(NodeId, Message)> {
        let mut sent = None;
        while let Some(action) = self.node(id).actions_mut().next() {
            match &action {
                Action::BroadcastMessage(message) => self.broadcasts[id.get() as usize] = Some(message.clone()),
                Action::SendMessage(to, message) => sent = Some((*to, message.clone())),
                _ => {}
            }
            self.actions.push((id, action));
        }
        sent
    }

    fn node(&mut self, id: NodeId) -> &mut Node {
        match id.get() {
            0 => &mut self.a,
            1 => &mut self.b,
            _ => &mut self.c,
        }
    }
}

/// A member of the cluster, with an empty log.
fn server(id: u64) -> Node {
    let mut config = ClusterConfig::new();
    config.voters.extend((0..3).map(NodeId::new));
    Node::restart(NodeId::new(id), Term::ZERO, None, Log::new(config, LogEntries::new(LogPosition::ZERO)))
}

fn restart(node: &mut Node) {
    *node = Node::restart(node.id(), node.current_term(), node.voted_for(), node.log().clone());
}

fn position(term: u64, index: u64) -> LogPosition {
    LogPosition::new(Term::new(term), LogIndex::new(index))
}

/// Whether the vote is granted.
fn request_vote(node: &mut Node, from: u64, term: u64, last_position: LogPosition) -> bool {
    let (from, term) = (NodeId::new(from), Term::new(term));
    deliver(node, Message::RequestVoteCall { from, term, last_position });
    matches!(node.actions().send_messages.get(&from), Some(Message::RequestVoteReply { vote_granted: true, .. }))
}

fn vote_reply(node: &mut Node, from: u64, term: u64, vote_granted: bool) {
    deliver(node, Message::RequestVoteReply { from: NodeId::new(from), term: Term::new(term), vote_granted });
}

/// Sends what a leader would whose log has this length, and keeps as much of the node's as it can.
/// Tells whether the node accepts the sender as its leader.
fn append_entries(node: &mut Node, from: u64, term: u64, length: u64, commit: u64) -> bool {
    let (from, term, own) = (NodeId::new(from), Term::new(term), node.log().last_position());
    let kept = LogIndex::new(own.index.get().min(if own.term == term { length } else { length - 1 }));
    let previous = LogPosition::new(node.log().entries().get_term(kept).unwrap_or(Term::ZERO), kept);
    let mut entries = LogEntries::new(previous);
    for index in kept.get()..length {
        let starts_term = index == kept.get() && previous.term < term;
        entries.push(if starts_term { LogEntry::Term(term) } else { LogEntry::Command });
    }
    deliver(node, Message::AppendEntriesCall { from, term, commit_index: LogIndex::new(commit), entries });
    node.actions().set_election_timeout
}

/// Acknowledges the node's whole log.
fn append_reply(node: &mut Node, from: u64, term: u64) {
    let last_position = node.log().last_position();
    deliver(node, Message::AppendEntriesReply { from: NodeId::new(from), term: Term::new(term), last_position });
}

fn deliver(node: &mut Node, message: Message) {
    node.handle_message(&message).expect("no server has a snapshot to conflict with");
}
