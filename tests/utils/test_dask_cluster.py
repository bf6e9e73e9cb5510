"""A Dask cluster gives the expected results, also after losing a worker."""

import os
import pickle

import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster, WorkerPlugin

from dedicom import TopicModel, TopicTree, open_corpus
from dedicom.text import streaming
from dedicom.utils import parallel


@pytest.fixture(scope="module")
def cluster():
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        yield cluster


def kill_worker_during_task(client, task_name, marker_path):
    """Kill the first worker that starts a task whose key contains `task_name`, and create `marker_path`."""

    class KillWorkerPlugin(WorkerPlugin):
        def transition(self, key, start, finish, **details):
            if finish == "executing" and task_name in str(key) and not marker_path.exists():
                marker_path.touch()
                os._exit(1)

    client.register_plugin(KillWorkerPlugin(), name=task_name)


def test_counting_recovers_from_worker_failure(cluster, dedicom, news, model, tmp_path):
    (tmp_path / "parts").mkdir()
    for index in range(6):
        news[100 * index : 100 * index + 100].to_csv(tmp_path / "parts" / f"{index}.csv")
    with Client(cluster) as client:
        kill_worker_during_task(client, "scan_files", tmp_path / "reading")
        kill_worker_during_task(client, "compute_sorted_block", tmp_path / "counting")
    result = dedicom(
        "fit", tmp_path / "parts", "-k", 4, "--scheduler", cluster.scheduler_address, "--out", tmp_path
    )
    assert result.exit_code == 0 and (tmp_path / "reading").exists() and (tmp_path / "counting").exists()
    assert np.array_equal(TopicModel.load(tmp_path / "model.dedicom").components_, model.components_)


def test_topic_count_search_recovers_from_worker_failure(cluster, news, tmp_path):
    expected = TopicTree(depth=1, n_topics=range(2, 7)).fit(news.text)
    with Client(cluster) as client:
        kill_worker_during_task(client, "modularities", tmp_path / "died")
        actual = TopicTree(depth=1, n_topics=range(2, 7)).fit(news.text)
    assert (tmp_path / "died").exists() and actual.nodes().equals(expected.nodes())
    pd.testing.assert_frame_equal(actual.stability(), expected.stability())


def test_streamed_scoring_embeds_no_data_in_task_graph(cluster, model, news, tmp_path, monkeypatch):
    for index in range(3):
        news[200 * index : 200 * index + 200].to_csv(tmp_path / f"{index}.csv")
    monkeypatch.setattr(streaming, "MAX_SAMPLE_CHARACTERS", 100_000)
    with Client(cluster) as client:
        task_sizes = []
        submit = client.submit

        def submit_and_record_size(*arguments, **options):
            task_sizes.append(len(pickle.dumps(arguments)))
            return submit(*arguments, **options)

        monkeypatch.setattr(client, "submit", submit_and_record_size)
        corpus = open_corpus(tmp_path)
        shares = model.measure(corpus.text).records.shares
    assert not corpus.text.is_fully_sampled and np.allclose(shares, model.transform(news.text), atol=1e-6)
    assert len(task_sizes) == 6
    assert max(task_sizes) < 3000


def test_cluster_without_workers_raises_connection_error(news, monkeypatch):
    monkeypatch.setattr(parallel, "_WORKER_TIMEOUT_SECONDS", 0.2)
    with (
        LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0") as empty_cluster,
        Client(empty_cluster),
        pytest.warns(UserWarning, match="no workers"),
        pytest.raises(ConnectionError, match="no workers"),
    ):
        TopicModel(4).fit(news.text)
